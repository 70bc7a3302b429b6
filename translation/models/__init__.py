from translation.models.jobs import Heartbeat, Job
from translation.models.projects import Project, Reference, Sentence
from translation.models.systems import ModelVersion, System, Translation

__all__ = [
    "Heartbeat",
    "Job",
    "ModelVersion",
    "Project",
    "Reference",
    "Sentence",
    "System",
    "Translation",
]
