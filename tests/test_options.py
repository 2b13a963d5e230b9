"""An option is declared once, and every interface has it."""

import inspect
from dataclasses import fields
from functools import reduce

import pytest
from assignable_serving import query

import assignable
from assignable import options
from assignable.cli.main import build_parser
from assignable.tables.table import Layout
from assignable.workspace.params import load_params


def test_the_readers_options_are_the_fields_of_a_layout():
    found = {"one_mark"}
    assert {option.name for option in options.LAYOUT} == {field.name for field in fields(Layout)} - found


@pytest.mark.parametrize("option", (*options.FITTING, *options.SPECIFYING), ids=lambda option: option.name)
def test_fit_and_params_yaml_have_the_declared_default(option, examples):
    params = load_params(examples.parent / "params.yaml").model_dump(exclude_unset=True)
    assert reduce(dict.get, option.setting.split("."), params) == option.default
    default = inspect.signature(assignable.fit).parameters[option.name].default
    default = {} if default is None and option.kind is options.LIMITS else default
    assert (list(default) if isinstance(default, tuple) else default) == option.default


@pytest.mark.parametrize("command", ["fit a --out b", "diagnose a --baseline b", "init a"])
def test_commands_that_fit_take_every_option(command):
    parsed = vars(build_parser().parse_args(command.split()))
    declared = (*options.BASELINE, *options.FITTING, *options.SPECIFYING, *options.LAYOUT)
    assert {option.name for option in declared} <= {*parsed}


def test_a_query_and_a_command_read_a_text_alike():
    texts = {"columns": 'a,"b,c"', "subgroup": "5", "delimiter": "tab", "arl0": "1e3", "header_row": "0"}
    expected = {"columns": ["a", "b,c"], "subgroup": 5, "delimiter": "\t", "arl0": 1000, "header_row": 0}
    words = [f"--{name.replace('_', '-')}={text}" for name, text in texts.items()]
    assert expected.items() <= vars(build_parser().parse_args(["init", "a", *words])).items()
    assert query.parse(texts) == expected | {"name": "upload"}


def test_an_upload_cannot_name_a_file_on_the_server():
    with pytest.raises(assignable.InputError, match="no option 'causes'"):
        query.parse({"causes": "causes.csv"})
