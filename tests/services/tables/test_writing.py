import json

from entropick.services.tables.writing import as_jsonl


def test_json_lines_are_spelled_as_pythons_own_encoder_spells_them():
    values = ['a,\n  "b": é\0', "\ud800", 0.25, 10**30, None, True, [], {}, [1, 2], {"deep": {"er": 1}}]
    records = [{}, *({"first": value, "last": value} for value in values)]
    expected = [(json.dumps(record, ensure_ascii=False) + "\n").encode(errors="backslashreplace") for record in records]
    assert list(as_jsonl(records).chunks) == expected
