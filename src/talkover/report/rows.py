from talkover.core.rows import CAUTION, NONE, Row, Section, Unit, is_starred, show, with_caution

__all__ = ["CAUTION", "NONE", "Row", "Section", "Unit", "is_starred", "show", "with_caution"]
