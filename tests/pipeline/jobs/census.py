"""Small jobs of the census, which several files of tests run."""

GRID_4X4 = "1234341221434321"
GRID_6X6 = "123456456123231564564231312645645312"
GRID_9X9 = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"
CLOSED_6X6 = {"kind": "knight.count", "board": "6x6", "closed": True, "part_rows": 1500}
LISTED_3X4 = {"kind": "knight.count", "board": "3x4", "list": True}
FOUR_CLUES = {"kind": "sudoku.search", "grid": GRID_4X4, "clues": 4}
