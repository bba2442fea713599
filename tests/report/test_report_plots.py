from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from talkover.core.rows import Row
from talkover.report import document, plots
from talkover.report.plots import Axis, Point

NUMBERS = st.floats(-1e9, 1e9).map(lambda value: round(value, 6))


def parse(html):
    return ElementTree.fromstring(f"<div>{html}</div>")


def texts(root):
    return {text.text: (float(text.get("x")), float(text.get("y"))) for text in root.iter("text")}


def test_a_point_is_drawn_where_the_axes_say():
    root = parse(
        plots.scatter(
            {"": [Point(400, 0.6, chosen=True), Point(1000, 0)]}, Axis("x", "ms"), Axis("y", "rate")
        )
    )
    ring, ticks = root.find(".//circle"), texts(root)
    assert (float(ring.get("cx")), float(ring.get("cy")) + 4) == (ticks["400"][0], ticks["60%"][1])


def test_labels_of_points_that_coincide_do_not():
    points = [Point(5, 0.5, label=name) for name in ("one", "two", "three")]
    places = texts(parse(plots.scatter({"": points}, Axis("x", limits=(0, 10)), Axis("y", "rate"))))
    assert len({places[point.label] for point in points}) == 3


def test_a_bar_is_as_long_as_its_rate_and_nothing_stands_in_for_no_figure():
    root = parse(plots.bars([Row("a", {"value": 0.25, "ci95": None, "n": 4}), Row("b", None)]))
    assert [bar.get("style") for bar in root.iter("i")] == ["left:0.0%;width:25.0%"]
    assert {"25%, n = 4", "n/a"} <= {span.text for span in root.iter("span")}


def test_a_spread_counts_every_value_but_draws_few():
    root = parse(plots.spread({"all": range(10_001), "none": []}, Axis("x", "ms")))
    assert "median 5000 ms, n = 10001" in texts(root)
    assert len(root.findall(".//circle")) == 120


@given(st.lists(st.tuples(NUMBERS, NUMBERS), max_size=6))
def test_any_numbers_stay_inside_the_plot(pairs):
    points = [Point(x, y, (y - 1, y), "<a>", chosen=True) for x, y in pairs]
    html = plots.line({"<a>": points, "b": []}, Axis("x"), Axis("y"))
    html += plots.spread({"<a>": [x for x, _ in pairs]}, Axis("x"))
    circles = parse(html).findall(".//circle")
    assert len(circles) == 2 * len(pairs)
    assert all(0 < float(c.get("cx")) < 420 and 0 < float(c.get("cy")) < 250 for c in circles)


def test_a_document_escapes_plain_strings_only(tmp_path):
    figure = document.figure_cell(Row("", {"value": 0.5, "ci95": [0.4, 0.6], "n": 9}))
    body = document.part("<i>", document.card("<i>", document.table(["<i>", "b"], [["<i>", figure]])))
    document.write_document(path := tmp_path / "page.html", "<i>", {"<i>": "<i>"}, body)
    html = path.read_text("utf-8")
    assert "<i>" not in html
    assert "<strong>50%</strong><small>40% to 60%, n = 9</small>" in html
