"""Say whether the patient has it: assertion, experiencer, time and section, by rules."""

from clinspan.context.assessment import Context, Findings

__all__ = ["Context", "Findings"]
