# Dask settings for a real cluster. Whoever reaches a Dask port can run code on it, so the
# scheduler, the workers and the clients each show a certificate, and nothing else is let in.
# `gridwright certificates` writes a copy with its folder filled in; name that in DASK_CONFIG.
distributed:
  comm:
    require-encryption: true
    default-scheme: tls
    tls:
      ca-file: '/etc/gridwright/tls/authority.pem'
      min-version: 1.3
      scheduler:
        cert: '/etc/gridwright/tls/scheduler.pem'
        key: '/etc/gridwright/tls/scheduler.key'
      worker:
        cert: '/etc/gridwright/tls/worker.pem'
        key: '/etc/gridwright/tls/worker.key'
      client:
        cert: '/etc/gridwright/tls/client.pem'
        key: '/etc/gridwright/tls/client.key'

  # Short histories keep the scheduler's memory flat however many parts there are.
  admin:
    low-level-log-length: 100
  scheduler:
    worker-ttl: 60s # a host that is cut off loses its parts to the others after this long
    dashboard:
      tasks:
        task-stream-length: 1000

  # Let malloc reuse large arrays instead of returning each to the system.
  nanny:
    pre-spawn-environ:
      MALLOC_TRIM_THRESHOLD_: 268435456
      MALLOC_MMAP_THRESHOLD_: 33554432
