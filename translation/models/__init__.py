from translation.models.imports import UnsettledImport, Upload
from translation.models.jobs import Heartbeat, Job
from translation.models.projects import DictionaryEntry, Project, Reference, Sentence
from translation.models.studies import CorpusComparison, Experiment, SecondRound
from translation.models.systems import ModelVersion, System, Translation, Turn

__all__ = [
    "CorpusComparison",
    "DictionaryEntry",
    "Experiment",
    "Heartbeat",
    "Job",
    "ModelVersion",
    "Project",
    "Reference",
    "SecondRound",
    "Sentence",
    "System",
    "Translation",
    "Turn",
    "UnsettledImport",
    "Upload",
]
