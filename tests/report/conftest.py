import pytest

import assignable
from assignable.tables.read import read_table


@pytest.fixture(scope="session")
def wear_result(examples):
    table = read_table(examples / "tool_wear.csv")
    return assignable.fit(table.head(24)).diagnose(table, baseline_rows=24)
