"""Sample plan files, and helpers for the tests of task packs."""

import pytest
from daypack.indexer.errors import DaypackError
from daypack.tools.ledger.model import Source
from daypack.tools.ledger.sources import parse

LEDGER = """\
milestones:
- {id: M1, title: First release}
work_items:
- id: W-1
  title: Refund part of an invoice
  status: in_progress
  summary: Support asks for it weekly.
  next_action: Round the refund down
  blocker: Finance has not replied
  acceptance:
  - A refund never exceeds the total
  - Größe is printed
  depends_on: [W-2, {id: W-5, required: false}]
  goal: goal#g1
  milestone: M1
  tags: money
  paths: [shop/billing/invoice.py]
- {id: W-2, title: Store totals, status: blocked, depends_on: W-3, acceptance: Totals survive a restart}
- {id: W-3, title: Pick a database, status: completed, depends_on: [W-4]}
- {id: W-4, title: Rent a server, status: done}
- {id: W-5, title: Paint the office, status: ready}
"""
RULES = """\
# Logs {#logs severity=hard scope=project value=*}
Never log a card number.

# Money {#money severity=hard scope=path value=shop/billing/**}
Amounts are whole cents.

# Pages {#pages severity=hard scope=path value=shop/web/**}
Pages work without scripts.

# Audit {#audit severity=hard scope=tag value=money}
Two people review it.

# Lease {#lease severity=hard scope=work_item value=W-4}
Sign for one year at most.
"""
PLAN = {"work-ledger.yaml": LEDGER, "RULES.md": RULES, "GOALS.md": "# Keep customers {#g1}\nFewer leave.\n"}
CODE = {
    "shop/billing/invoice.py": "def refund_invoice(invoice, part):\n    return round(invoice.total * part)\n",
    "shop/web/page.py": "def render_banner(text):\n    return f'<b>{text}</b>'\n",
}
REQUIRED = """\
task W-1 [in_progress] Refund part of an invoice
next: Round the refund down
blocker: Finance has not replied
done when:
- A refund never exceeds the total
- Größe is printed
hard rule logs: Logs
Never log a card number.
hard rule money (shop/billing/**): Money
Amounts are whole cents.
hard rule audit (money): Audit
Two people review it.
waits on: W-2 [blocked]
waits indirectly on: W-4 [unknown: done]"""
CHECKLIST = """\
## Billing
- [x] T001 Store totals
- [ ] T002 Refund part of an invoice
  in shop/billing/invoice.py (depends on T001, T003)
  - [x] never above the total
  - rounded
    down
  - Next: ask finance
- [ ] T003 Print a receipt
"""


def tasks_of(text, path="TODO.md"):
    return parse(Source(path, "ledger"), text).tasks


def refusal(project, task):
    with pytest.raises(DaypackError) as error:
        project.context(task=task)
    return str(error.value)
