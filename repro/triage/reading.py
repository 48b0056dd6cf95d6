"""Triage's entry point: paths in, findings out."""

import os
from collections.abc import Sequence

from repro.model.errors import InputError
from repro.triage.finding import Place
from repro.triage.ledger import Ledger
from repro.triage.readers.scan import Scan
from repro.triage.reasoning import reason_across
from repro.triage.text.source import STDIN, NotALog, files_under


def read_logs(paths: Sequence[str], *, for_replay: bool = False) -> Ledger:
    """Files that are no logs are skipped and listed; InputError if all are."""
    ledger = Ledger(for_replay)
    files = {os.path.realpath(file): file for path in paths for file in files_under(path)}
    for file in files.values():
        try:
            Scan(file, ledger).run()
            ledger.files.append(file)
        except NotALog as error:
            ledger.skipped.append(Place(file, None, str(error)))
    if not ledger.files:
        causes = [f"{'standard input' if p.file == STDIN else p.file}: {p.reason}" for p in ledger.skipped]
        raise InputError("; ".join(causes[:3]) + (f"; and {len(causes) - 3} more" if causes[3:] else ""))
    order = {file: position for position, file in enumerate(ledger.files)}
    ledger.findings.sort(key=lambda finding: (order.get(finding.file, 0), finding.line))
    reason_across(ledger)
    return ledger
