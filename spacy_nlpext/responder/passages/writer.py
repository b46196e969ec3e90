"""Retrieval-augmented generation: the generator reads a question with the evidence found for it."""

from dataclasses import dataclass
from typing import Self

from ...core.record import Record
from ..decision import Candidate
from ..generator.decoding import Decoding
from ..generator.model import Generator, Output
from .index import heading_of
from .terms import Analyzer


def source_of(question: str, heading: str, evidence: str) -> str:
    """Return what the generator reads."""
    return f"{question}\n{heading}\n{evidence}"


@dataclass(frozen=True)
class AnswerWriter:
    """A generator that writes an answer in one sentence, copying from an excerpt."""

    generator: Generator
    #: The confidence from which its answers beat the excerpts on held-out questions.
    min_confidence: float

    def write(self, question: str, evidence: Candidate, analyzer: Analyzer) -> Output | None:
        """Return the generator's answer, unless it has a term that it was not shown."""
        heading = heading_of(evidence.entry) if evidence.entry else ""
        source = source_of(question, heading, evidence.text)
        [[output]] = self.generator.generate_many([source], Decoding(beam=1))
        return output if set(analyzer.terms(output.text)) <= set(analyzer.terms(source)) else None

    def improve(self, question: str, evidence: Candidate, analyzer: Analyzer) -> Candidate:
        """Return the written answer in an excerpt's place if it is confident, else the excerpt."""
        output = self.write(question, evidence, analyzer)
        if output is None or output.confidence < self.min_confidence:
            return evidence
        details = {**(evidence.details or {}), "evidence": evidence.text}
        return evidence._replace(text=output.text, source="generated", details=details)

    def to_record(self) -> Record:
        """Return the generator and its threshold."""
        record = Record({"min_confidence": self.min_confidence})
        record.add_part("generator", self.generator.to_record())
        return record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """Undo `to_record`."""
        generator = Generator.from_record(record.part("generator"))
        return cls(generator, float(record.meta["min_confidence"]))
