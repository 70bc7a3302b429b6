from translation.models.jobs import Heartbeat, Job
from translation.models.projects import Project, Reference, Sentence
from translation.models.studies import Experiment, SecondRound
from translation.models.systems import ModelVersion, System, Translation

__all__ = [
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
]
