"""Which construction or search serves a request, or else the one reason why none does."""

from gridwright_solvers.errors import BadInput
from gridwright_solvers.knight.board import KNIGHT, Board
from gridwright_solvers.knight.construct.king.cuts import SHORTEST_SIDE
from gridwright_solvers.knight.join.limits import check_joinable
from gridwright_solvers.knight.request import SEARCHES, Request

WITHOUT_PLAN = ("join", *SEARCHES)
"""The methods that hold a whole path. The others make a plan."""


def choose_method(request: Request) -> str:
    method = _with_symmetry(request) if request.symmetry else _without_symmetry(request)
    if request.seed is not None and method not in ("king", "join", "warnsdorff"):
        raise BadInput(
            f"The method {method} makes no random choices. Leave out `seed`, or use `method` auto."
        )
    if request.budget is not None and method not in WITHOUT_PLAN:
        raise BadInput(f"`budget` is for the methods that search: {', '.join(WITHOUT_PLAN)}.")
    if method == "king" or request.method == "king":
        _check_roomy(request.board)
    if method == "join":
        check_joinable(request.board)
    return method


def _with_symmetry(request: Request) -> str:
    for setting in *_only_for_join(request), *["seed"] * (request.seed is not None):
        raise BadInput(
            f"A symmetric tour is built in one way, for the knight on a whole rectangle. Leave out "
            f"`{setting}`, or `symmetry`."
        )
    if request.method not in ("auto", "king"):
        raise BadInput(f"The method {request.method} cannot keep a symmetry. Use `method` auto.")
    return "symmetric"


def _without_symmetry(request: Request) -> str:
    board, method = request.board, request.method
    for setting in _only_for_join(request):
        if method not in ("auto", "join"):
            raise BadInput(f"The method {method} takes no `{setting}`. Use `method` auto.")
        return "join"
    if method != "auto":
        return method
    if _is_roomy(board):
        return "king"
    if request.seed is not None:
        _check_seed_applies(board)
        return "join"
    if board.axes > 2:
        return "box"
    return "strip" if board.topology == "plane" else "wrapped"


def _only_for_join(request: Request) -> list[str]:
    board = request.board
    asked = {"holes": board.holes, "leaper": board.leaper != KNIGHT, "given": request.given}
    return [setting for setting, is_asked in asked.items() if is_asked]


def _is_roomy(board: Board) -> bool:
    return board.axes == 2 and board.topology == "plane" and min(board.sides) >= SHORTEST_SIDE


def _check_roomy(board: Board) -> None:
    if not _is_roomy(board):
        raise BadInput(
            f"The method king is for plane rectangles with both sides at least {SHORTEST_SIDE}, "
            f"and {board} is not one. Use `method` auto."
        )


def _check_seed_applies(board: Board) -> None:
    try:
        check_joinable(board)
    except BadInput:
        raise BadInput(
            f"A seed cannot vary the tour of {board}. It varies that of any plane rectangle with "
            f"both sides at least {SHORTEST_SIDE}, and of other boards if they fit in memory and "
            "no side that wraps round is odd. Leave out `seed`."
        ) from None
