import pytest

from reconciler.loading.loader import Invalid, load

HEAD = "kind: Job\nname: a\ncommand: x\n"


@pytest.mark.parametrize(
    ("text", "place", "says"),
    [
        ("timout: 1h", (4, 1), "unknown key 'timout'; did you mean 'timeout'?"),
        ("colour:", (4, 1), "unknown key 'colour'"),
        ("depends_on: b", (4, 1), "did you mean 'after'?"),
        ("retry: {tims: 1}", (4, 9), "did you mean 'times'?"),
        ("wait_for: {approval: ok}", (4, 1), "only a job in a stream"),
        ("command: y", (4, 1), "duplicate key 'command'"),
        ("kind: Job", (4, 1), "put a line of ---"),
        ("x-a: &a {timeout: 1h}\n<<: *a\ngrace: 1s\ngrace: 2s", (7, 1), "duplicate key 'grace'"),
        ("x-a: &a {timeout: soon}\n<<: *a", (4, 19), "not a duration"),
        ("after:", (4, 1), "the condition is empty"),
        ("after: ~", (4, 8), "the condition is empty"),
        ("after: [b, c]", (4, 1), "not a list"),
        ("after: user:b && user:c", (4, 15), "expected 'and' or 'or'"),
        ("after: user:é and a:faild", (4, 19), "did you mean 'failed'?"),
        ("after: 'user:b and (user:c or )'", (4, 31), "expected a term"),
        ("after: >-  # note\n  user:b and\n  user:c or nope", (6, 13), "no job or stream 'nope'"),
        ("when: {at: [9:00, 9.30]}", (4, 19), "'9.30' is not a time"),
        ("when:\n  at: 48:00", (5, 7), "is not a time"),
        ("when: {at: 9:00, timezone: London}", (4, 28), "did you mean 'Europe/London'?"),
        ("when: {cron: */5 * * * *}", (4, 14), "needs quotes"),
        ("when:\n  cron: * * * * *", (5, 10), "begins with * needs quotes"),
        ("when:\n  cron: @daily", (5, 9), 'as in "@daily"'),
        ("out: {if: b[today], create: x}", (4, 12), 'as in "x[today]"'),
        ("verify: echo a: b", (4, 15), "needs quotes"),
        ("verify: ! grep -q x f", (4, 9), "as a tag"),
        ("verify: [ -f x ]", (4, 1), "shell's test"),
        ("verify: ''", (4, 9), "the command is empty"),
        ('verify: "a\\0b"', (4, 9), "NUL"),
        ('verify: "\\ud800"', (4, 9), "half a character"),
        ("verify: a\x00b", (4, 10), "U+0000"),
        ("verify: 'abc", (4, 9), "close the quotes"),
        ("guard:\n\tcommand: x", (5, 1), "not tabs"),
        ("<<<<<<< HEAD\ngrace: 1s\n=======\n>>>>>>> b", (4, 1), "merge conflict"),
        ("env: {A: x,y}", (4, 12), "comma needs quotes"),
        ("env: {A-B: x}", (4, 7), "cannot be an environment variable"),
        ("env: {A: {from_en: X}}", (4, 11), "did you mean 'from_env'?"),
        ("parameters: {RECONCILER_DATE: {}}", (4, 14), "set by the scheduler"),
        ("parameters: {n: {type: number, default: x}}", (4, 14), "'x' is not a number"),
        ("overlap: skipp", (4, 10), "did you mean 'skip'?"),
        ("notify: {on: faild, command: x}", (4, 14), "did you mean 'failed'?"),
        ("notify: {url: OPS_CHAT}", (4, 15), "from_env"),
        ("retry: 3", (4, 8), "its keys are times"),
        ("retry: {times: -1}", (4, 16), "at least 0"),
        ("ok_codes: 1 2", (4, 11), "not a set of exit codes"),
        ("out: {if: 'rc:0'}", (4, 1), "does nothing"),
        ("monitor: {min: 2h, max: 1h}", (4, 1), "longer than `max`"),
        ("environments: []", (4, 1), "cannot be empty"),
        ("template: perhaps", (4, 11), "true or false"),
    ],
)
def test_a_fault_has_its_place_and_cause(tree, text, place, says):
    error = tree.error(HEAD + text)
    assert says in error.message
    assert (error.line, error.column) == place


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("name: a", "needs a `kind`"),
        ("Kind: Job\nname: a", "did you mean 'kind'?"),
        ("kind: Jobs\nname: a", "did you mean 'Job'?"),
        ("- kind: Job", "separate documents"),
        ("kind: Job\nname: a", "`command` is missing"),
        ("kind: Job\nname: a\ncomand: x", "did you mean 'command'?"),
        ("kind: Job\nname: Event\ncommand: x", "cannot be a name"),
        ("kind: Job\nname: a.b\ncommand: x", "is not a name"),
        ("kind: Settings\nperiod_begin: 24:00", "before 24:00"),
        ("kind: Scenario\nname: s\nfrom: 2026-01-05 06.30\nto: 2026-01-06", "not a date and time"),
    ],
)
def test_a_fault_in_the_whole_document(tree, text, says):
    assert says in tree.error(text).message


def test_every_error_comes_in_one_pass_and_none_follows_from_another(tree):
    errors = tree.validate(
        "kind: Job\nname: a\ncommand: [",
        "kind: Job\nname: b\ncommand: x\ntimout: 1h\ngrace: soon\nafter: a and nope",
        "kind: Stream\nname: s\njobs:\n  x: {comand: x}\n  y: {command: x, after: x and z}",
        "kind: Job\nname: c\ncommand: x\nafter: a and b and s.x\npools: {db: 1}",
    ).errors
    assert [(each.line, each.code) for each in errors] == [
        (3, "syntax"),
        (8, "unknown-key"),
        (9, "invalid"),
        (10, "reference"),
        (15, "unknown-key"),
        (16, "reference"),
        (22, "reference"),
    ]


def test_an_error_shows_its_line(tree):
    path = tree.write(HEAD + "after: b # \u202e")
    with pytest.raises(Invalid) as raised:
        load(tree.root)
    assert str(raised.value).splitlines() == [
        "the definitions have 1 error",
        f"{path}:4:8: error: there is no job or stream 'b'",
        "    after: b # \\u202e",
        "           ^",
    ]


LAUGHS = "x-0: &l0 [ha, ha]\n" + "".join(f"x-{n + 1}: &l{n + 1} [{f'*l{n}, ' * 9}]\n" for n in range(30))
TOWER = "x-0: &l0 [x]\n" + "".join(f"x-{n + 1}: &l{n + 1} [*l{n}]\n" for n in range(2000))


@pytest.mark.parametrize(
    "text",
    [
        "#" * 9_000_000,
        "x-a: " + "[" * 200_000,
        LAUGHS,
        TOWER,
        "after: " + "b or " * 30_000 + "b",
        "after: " + "(" * 5000 + "b" + ")" * 5000,
    ],
    ids=["size", "nesting", "aliases", "nesting-by-alias", "condition", "parentheses"],
)
def test_input_past_a_limit_is_refused(tree, text):
    error = tree.error(HEAD + text)
    assert "the limit of" in error.message
    assert len(error.render()) < 1000


def test_an_alias_cannot_hold_itself(tree):
    assert "no anchor &a" in tree.error(HEAD + "x-a: &a [*a]").message
