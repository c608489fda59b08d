"""One run's money: what it sets aside in the ledger before it spends, and what it then paid."""

import time
from dataclasses import replace
from functools import partial

from goldtrace.agents.paid.allocation import ROUNDING_USD, SHORTFALL
from goldtrace.agents.paid.spending import Charge, Ledger
from goldtrace.agents.protocol import CannotPay, OnMain, RunBudget

_POLL_S = 0.05


class LedgerBudget(RunBudget):
    """It is called from the run's thread, and touches the ledger only in the main one."""

    def __init__(
        self, ledger: Ledger, entry: Charge, cap: float | None, share: float | None, on_main: OnMain
    ) -> None:
        self._ledger, self._cap, self._on_main = ledger, cap, on_main
        self.entry, self.share, self.is_capped = entry, share, cap is not None

    def reserve(self, least: float, most: float) -> float:
        while not self._on_main(partial(self._try_to_reserve, least, most)):
            time.sleep(_POLL_S)
        return self.entry.reserved

    def pay(self, usd: float | None) -> None:
        self._on_main(partial(self._pay, usd))

    def _try_to_reserve(self, least: float, most: float) -> bool:
        with self._ledger.locked():
            left = most if self._cap is None else self._cap - self._ledger.spent + ROUNDING_USD
            if most > left and any(entry.reserved for entry in self._ledger.in_flight()):
                return False  # they will mostly cost less than was set aside
            if least > left:
                raise CannotPay(SHORTFALL.format(self._cap))
            self._enter(replace(self.entry, reserved=min(most, left)))
        return True

    def _pay(self, usd: float | None) -> None:
        entry = self.entry
        with self._ledger.locked():
            if usd is None:
                self._enter(replace(entry, reserved=0, doubtful=entry.doubtful + entry.reserved))
            else:
                self._enter(replace(entry, reserved=0, usd=(entry.usd or 0) + usd))

    def _enter(self, entry: Charge) -> None:
        if entry != self.entry:
            self._ledger.append(entry)
            self.entry = entry
