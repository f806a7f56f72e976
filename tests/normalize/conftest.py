"""A small model-written table and pairs, and one model trained on them."""

import pytest

from crfner import normalize

SITES = ["胃", "肝", "胆囊", "结肠", "直肠", "甲状腺", "乳房", "膀胱", "肾上腺", "卵巢"]
OPERATIONS = ["病损切除术", "修补术", "活组织检查"]
TABLE = {
    site + operation: [f"{40 + row}.{column}100"]
    for row, site in enumerate(SITES)
    for column, operation in enumerate(OPERATIONS)
}
TABLE |= {
    "横结肠造口闭合术": ["46.5200", "46.5201"],
    "激光碎石术（PCNL）": ["55.0400"],
    "阑尾切除术": ["57.0900"],
}
PAIRS = [(f"{site}疙瘩拿掉", f"{site}病损切除术") for site in SITES[:7]]
PAIRS += [("肝破裂缝补+胃活检", "肝修补术##胃活组织检查"), ("LA", "阑尾切除术"), ("某某手术", "表外术语")]


@pytest.fixture(scope="session")
def normalizer():
    return normalize.train(TABLE, PAIRS)


@pytest.fixture(scope="session")
def normalizer_path(normalizer, tmp_path_factory):
    path = tmp_path_factory.mktemp("normalize") / "手术.crfner"
    normalizer.save(path)
    return path


@pytest.fixture
def write(tmp_path):
    """Write text, or rows as a workbook, to a file of the given name."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        if isinstance(content, str):
            path.write_bytes(content.encode(encoding))
        else:
            import openpyxl

            workbook = openpyxl.Workbook()
            for row in content:
                workbook.active.append(row)
            workbook.save(path)
        return path

    return write
