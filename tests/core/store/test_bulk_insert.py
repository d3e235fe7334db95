import pytest

from assay.store.database import execute, insert_many, inserting

PUT = inserting("things", "number, word, data", "number")


@pytest.mark.parametrize("numbers", [range(450), [1, 2, 1]], ids=["several statements", "a key twice"])
def test_rows_are_stored_as_if_one_by_one_and_their_text_stays_text(database, numbers):
    rows = [(number, f"$1 %s ? '); 稀{place}", b"\0" if place % 2 else None) for place, number in enumerate(numbers)]
    with database.writing() as connection:
        execute(connection, "CREATE TABLE things (number bigint PRIMARY KEY, word text, data bytea)")
        insert_many(connection, PUT, [(1, "old", b"")])
        insert_many(connection, PUT, rows)
        stored = execute(connection, "SELECT * FROM things WHERE number >= :least ORDER BY number", least=0).all()
        execute(connection, "DROP TABLE things")
    assert stored == sorted({row[0]: row for row in rows}.values())
