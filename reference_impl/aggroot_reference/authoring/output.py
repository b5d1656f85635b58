"""Write findings for people, for programs and for GitHub Actions."""

import json
from collections.abc import Iterator

from ..terminal import printable
from .findings import Finding


def as_json(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False, indent=2), keep="\n")


def as_text(finding: Finding) -> str:
    file, line, column, severity, code, _, message, fix = finding
    return printable(f"{file}:{line}:{column}: {severity}: {message}; {fix} [{code}]")


def as_annotation(finding: Finding) -> str:
    file = _percent_encoded(finding.file, "%\r\n:,")
    message = _percent_encoded(printable(f"{finding.message}; {finding.fix}"), "%")
    place = f"file={printable(file)},line={finding.line},col={finding.column}"
    return f"::{finding.severity} {place},title={finding.code}::{message}"


def report(findings: list[Finding], files: int, style: str) -> Iterator[str]:
    errors = sum(finding.severity == "error" for finding in findings)
    counts = {"files": files, "errors": errors, "warnings": len(findings) - errors}
    if style == "json":
        yield as_json({**counts, "diagnostics": [finding._asdict() for finding in findings]})
    else:
        yield from map(as_annotation if style == "github" else as_text, findings)
        yield ", ".join(f"{count} {noun[:-1] if count == 1 else noun}" for noun, count in counts.items())


def _percent_encoded(text: str, reserved: str) -> str:
    return text.translate({ord(character): f"%{ord(character):02X}" for character in reserved})
