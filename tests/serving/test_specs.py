from assignable_serving import answers, query
from starlette.datastructures import QueryParams


def test_an_upload_takes_limits_a_pasted_table_and_a_heading(champion, examples):
    pairs = [("spec", "ID1=7.94:"), ("spec", "ID2=:"), ("specs", "name\tUSL\nID2\t7.9\n"), ("title", "<b>Q1")]
    content = (examples / "tool_wear.csv").read_bytes()
    page = answers.report(champion, content, query.parse(QueryParams(pairs)))
    assert "LSL 7.94" in page and "USL" not in page and "<title>&lt;b&gt;Q1</title>" in page
    page = answers.report(champion, content, query.parse(dict(pairs[2:], baseline_rows="24")))
    assert "50 of 50 values (50 of ID2)" in page
