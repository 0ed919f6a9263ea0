import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.evidence.markup import read_blocks


def texts(document, suffix=".html"):
    return [block.text for block in read_blocks(document, suffix)]


STRIKES = [
    (".md", "~~{}~~"),
    (".md", "~{}~"),
    (".md", "<del>{}</del>"),
    (".md", '<span style="text-decoration: line-through">{}</span>'),
    (".html", "<s>{}</s>"),
    (".html", "<STRIKE><b>{}</b></STRIKE>"),
    (".html", "<span style='text-decoration:line-through'><span></span>{}</span>"),
    (".html", "<style>.c1{{color:red}}.c2{{text-decoration:line-through}}</style><i class='c1 c2'>{}</i>"),
    (".txt", "~~{}~~"),
    (".adoc", "[.line-through]#{}#"),
    (".rst", ":strike:`{}`"),
]


@pytest.mark.parametrize(("suffix", "strike"), STRIKES)
def test_struck_words_are_left_out(suffix, strike):
    [block] = read_blocks(f"Pro costs {strike.format('$12')} $10 a month.", suffix)
    assert (block.text, block.struck) == ("Pro costs $10 a month.", False)


@pytest.mark.parametrize(("suffix", "strike"), STRIKES)
def test_a_mostly_struck_block_is_marked_and_kept(suffix, strike):
    [block] = read_blocks(f"{strike.format('Shipping is always free.')} Now $5.", suffix)
    assert (block.text, block.struck, block.unstruck) == ("Shipping is always free. Now $5.", True, "Now $5.")


@pytest.mark.parametrize(
    ("suffix", "document"),
    [
        (".html", "<ul><li style='text-decoration: line-through'>Old<li>New</ul>"),
        (".html", "<del><p>Old</p></del><p>New"),
        (".md", "<del>\n\n- Old\n\n</del>\n\n- New"),
        (".md", "| Plan | Price |\n|-|-|\n| ~~Old~~ | $5 a month |\n| New | ~~$9~~ $8 |"),
    ],
)
def test_a_strike_ends_with_its_element(suffix, document):
    assert [block.struck for block in read_blocks(document, suffix)] == [True, False]


@pytest.mark.parametrize("text", ["Takes ~5 to ~10 minutes in ~/a or ~/b.", "Pass <s> as the name."])
def test_what_only_looks_struck_is_kept(text):
    assert texts(text, ".md") == texts(text, ".txt") == [text]


@pytest.mark.parametrize("suffix", [".md", ".html"])
def test_a_footnote_marker_stays_apart_from_a_figure(suffix):
    document = "$10<sup><a href='#n'>1</a></sup> from the 2<sup>nd</sup>, for 5 m<sup>2</sup>"
    assert texts(document, suffix) == ["$10[^1] from the 2nd, for 5 m²"]
    assert texts("<sup>1</sup> Billed yearly.", suffix) == ["[^1]: Billed yearly."]


def test_footnote_definitions_are_paragraphs():
    document = "$10[^1][^b]\n\n[^1]: Yearly\n[^b]: Before tax."
    assert texts(document, ".md") == ["$10[^1][^b]", "[^1]: Yearly", "[^b]: Before tax."]


def test_spans_and_stacked_headers():
    assert texts(
        "<table><caption>Prices</caption><tr><th rowspan=2>Region<th rowspan=2>Plan<th colspan=2>Price"
        "<tr><th>monthly<th>yearly<tr><td rowspan=2>EU<td>Free<td colspan=2>$0<tr><td>Pro<td>$5<td>$50"
        "<tr><td colspan=4>Before tax</table>"
    ) == [
        "Prices",
        "Region: EU; Plan: Free; Price monthly: $0; Price yearly: $0",
        "Region: EU; Plan: Pro; Price monthly: $5; Price yearly: $50",
        "Before tax",
    ]


@pytest.mark.parametrize(
    "header",
    [
        "<tr><td>Plan<td>Seats",
        "<thead><tr><td>Plan<td>Seats<tbody>",
        "<tr><td><b>Plan</b><td><strong>Seats</strong>",
    ],
)
def test_a_header_of_plain_cells(header):
    assert texts(f"<table>{header}<tr><td>Pro<td>5</table>") == ["Plan: Pro; Seats: 5"]


def test_a_table_of_names_and_values_has_no_header():
    assert texts("<table><tr><td>Plan<td>Pro<tr><td>Owner<td>Ada</table>") == ["Plan; Pro", "Owner; Ada"]


@pytest.mark.parametrize(
    "tick",
    [
        '<img alt="Yes">',
        '<i aria-label="Yes"></i>',
        '<svg aria-label="Yes"/>',
        "<svg><title>Yes</title></svg>",
    ],
)
def test_an_icon_is_its_label_and_an_empty_cell_is_kept(tick):
    [row] = read_blocks(f"<table><tr><td><th>Free<th>Pro<tr><th>SSO<td><td>{tick}</table>", ".html")
    assert row.cells == (("", "SSO"), ("Free", ""), ("Pro", "Yes"))


def test_an_icon_in_a_markdown_table():
    [row] = read_blocks('| | Free | Pro |\n|-|-|-|\n| SSO | | <img src="t.png" alt="Yes"> |', ".md")
    assert row.cells == (("", "SSO"), ("Free", ""), ("Pro", "Yes"))


def test_a_term_stays_with_its_definitions():
    document = "<dl><dt>Pro<dd><p>5 seats<dd>1 TB<dt>Free<dt>Trial<dd>1 seat</dl><p>Ask us."
    assert texts(document) == ["Pro: 5 seats", "Pro: 1 TB", "Free, Trial: 1 seat", "Ask us."]


PIECES = (
    "<table> </table> <tr> <td> <th> </td> <s> </s> <sup> </sup> <dt> <dd> <li> <svg> ~~ [^1]: | 1 a \x02"
)


@given(
    st.lists(st.sampled_from([*PIECES.split(), "\n", " ", "<td colspan=3 rowspan=9>"]), max_size=25),
    st.sampled_from([".md", ".html", ".txt"]),
)
def test_no_mark_reaches_a_block(pieces, suffix):
    for block in read_blocks("".join(pieces), suffix):
        assert (block.text + block.unstruck).replace("\n", "").isprintable()
        assert block.text and block.line >= 1
