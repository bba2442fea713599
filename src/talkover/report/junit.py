"""The report as JUnit XML: each call is a test, which fails if any of its moments went wrong."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from talkover.core.outputs import write_output
from talkover.report.decisions import gate_in_a_report
from talkover.report.page import Page
from talkover.report.terminal import summary
from talkover.report.verdicts import JudgedMoment, verdicts

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(page: Page, out: Path) -> None:
    root = Element("testsuites", name=f"talkover: {page.title}")
    suites: dict[str, Element] = {}

    def case(suite: str, name: str) -> Element:
        if suite not in suites:
            suites[suite] = SubElement(root, "testsuite", name=suite)
        return SubElement(suites[suite], "testcase", classname=f"talkover.{suite}", name=name)

    scored = case("result", "enough could be scored")
    if reasons := page.result["incomplete"]:
        SubElement(scored, "error", message=" ".join(reasons))
    SubElement(scored, "system-out").text = summary(page.result)
    if gate := gate_in_a_report(page.result):
        test = case("result", "the gate passes")
        outcome = {"passed": "system-out", "FAILED": "failure", "INCOMPLETE": "error"}[gate.outcome]
        attributes = {} if gate.outcome == "passed" else {"message": gate.title}
        SubElement(test, outcome, attributes).text = "\n".join([gate.title, *gate.lines])
    by_call = defaultdict(list)
    for verdict in verdicts(page):
        by_call[id(verdict.call)].append(verdict)
    for call in page.calls:
        _judge(test := case(call.suite, call.id), by_call[id(call)])
        test.set("time", f"{call.duration_s:.3f}")
    for failure in page.result["failed"]:
        SubElement(
            case(failure.get("suite", "failed"), str(failure["id"])), "error", message=failure["reason"]
        )
    for element in (root, *suites.values()):
        for key, name in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(key, str(len(element.findall(f".//{name}"))))
        if element is not root:
            element.set("skipped", str(len(element.findall(".//skipped"))))
    indent(root)
    text = _NOT_XML.sub("?", tostring(root, encoding="unicode"))
    write_output(out, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode())


def _judge(test: Element, moments: Sequence[JudgedMoment]) -> None:
    judged = [v for v in moments if v.outcome in ("wrong", "right")]
    if wrong := [v for v in judged if v.outcome == "wrong"]:
        message = f"Moments that went wrong: {len(wrong)} of {len(judged)}. The worst: {wrong[0].what}."
        SubElement(test, "failure", message=message).text = "\n".join(map(_line, wrong))
    elif not judged:
        SubElement(test, "skipped", message="None of its moments has a right or a wrong outcome.")


def _line(v: JudgedMoment) -> str:
    at, words = f"{v.span.start:.2f} s: " if v.span else "", f" “{v.words}”" if v.words else ""
    return f"{at}{v.what}.{words} Expected: {v.kind.expected}"
