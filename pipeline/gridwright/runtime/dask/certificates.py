"""The credentials and the Dask settings of a cluster with mutual TLS."""

import os
from datetime import UTC, datetime, timedelta
from importlib import resources
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from gridwright_solvers.errors import BadInput

ROLES = ("scheduler", "worker", "client")
VALID_DAYS = 825
SETTINGS = "dask.yaml"

_AUTHORITY = "Gridwright cluster"
_FOLDER_IN_TEMPLATE = "/etc/gridwright/tls"
_PEM = serialization.Encoding.PEM
_SERVES_AND_CONNECTS = x509.ExtendedKeyUsage(
    [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
)
_SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=False,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=False,
    encipher_only=False,
    decipher_only=False,
)

Key = ec.EllipticCurvePrivateKey


def make_certificates(folder: Path) -> None:
    """Write new credentials into a folder, with the Dask settings that name them."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BadInput(f"{folder} is not empty. Give a new folder, so that no key is overwritten.")
    files = make_credentials()
    template = resources.files(__package__).joinpath("tls.yaml").read_text("utf-8")
    files[SETTINGS] = template.replace(_FOLDER_IN_TEMPLATE, str(folder).replace("'", "''")).encode()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, content in files.items():
        with open(folder / name, "xb", opener=lambda p, flags: os.open(p, flags, 0o600)) as file:
            file.write(content)


def make_credentials() -> dict[str, bytes]:
    """The authority's certificate, and a certificate and a key for each role, by file name.

    The authority's key is thrown away, so that nobody can add a member later.
    """
    authority = ec.generate_private_key(ec.SECP256R1())
    files = {"authority.pem": _certificate(_AUTHORITY, authority, authority)}
    for role in ROLES:
        key = ec.generate_private_key(ec.SECP256R1())
        files[f"{role}.pem"] = _certificate(role, key, authority)
        files[f"{role}.key"] = key.private_bytes(
            _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
    return files


def _certificate(name: str, key: Key, authority: Key) -> bytes:
    is_authority, now = key is authority, datetime.now(UTC)
    uses = _SIGNS_CERTIFICATES if is_authority else _SERVES_AND_CONNECTS
    signer = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.public_key())
    certificate = (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string(f"CN={name}"))
        .issuer_name(x509.Name.from_rfc4514_string(f"CN={_AUTHORITY}"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(hours=1))  # the hosts' clocks may differ
        .not_valid_after(now + timedelta(days=VALID_DAYS))
        .add_extension(x509.BasicConstraints(ca=is_authority, path_length=None), critical=True)
        .add_extension(uses, critical=is_authority)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(signer, critical=False)
    )
    return certificate.sign(authority, hashes.SHA256()).public_bytes(_PEM)
