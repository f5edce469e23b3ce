"""Finding a vector in an array, for the primitives that load and store one."""

from typing import Any

from numba import types
from numba.core import cgutils


def check_bounds(context: Any, builder: Any, index: Any, count: Any) -> None:
    """Under `NUMBA_BOUNDSCHECK=1`, raise an IndexError unless 0 <= index < count."""
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, count)):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def vector_address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    """Where vector `values[1]` lies, if the array `values[0]` is filled with vectors of `kind`."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    vector = context.get_value_type(kind)
    items = context.get_abi_sizeof(vector) * 8 // signature.args[0].dtype.bitwidth
    check_bounds(context, builder, index, builder.udiv(array.nitems, index.type(items)))
    return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [index])
