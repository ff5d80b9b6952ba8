"""Runs each SQL block of a Markdown file in DuckDB, and prints the rows of each as JSON."""

import json
import re
import sys
from pathlib import Path

import duckdb


def rows(database: duckdb.DuckDBPyConnection, sql: str) -> list[dict[str, object]]:
    result = database.execute(sql)
    names = [column[0] for column in result.description or []]
    return [dict(zip(names, row)) for row in result.fetchall()]


def main() -> None:
    blocks = re.findall(r"```sql\n(.*?)```", Path(sys.argv[1]).read_text("utf-8"), re.DOTALL)
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    print(json.dumps([rows(database, sql) for sql in blocks], default=str))


if __name__ == "__main__":
    main()
