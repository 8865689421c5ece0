"""The papers' claims as checks on the library's own code, their certificates, and worst cases."""

from exactrank import moved
from exactrank_proofs.analysis.decision import Decision, decide
from exactrank_proofs.analysis.worst_case import Witness, WorstCase, worst_case
from exactrank_proofs.certificates import Certificate
from exactrank_proofs.checker import Invalid, Unreadable, check_certificate
from exactrank_proofs.claims import CLAIMS
from exactrank_proofs.claims.statement import Claim
from exactrank_proofs.implementation import Implementation
from exactrank_proofs.losses import NAMED_LOSSES
from exactrank_proofs.verification import Result, certify, verify

__all__ = [
    "CLAIMS",
    "NAMED_LOSSES",
    "Certificate",
    "Claim",
    "Decision",
    "Implementation",
    "Invalid",
    "Result",
    "Unreadable",
    "Witness",
    "WorstCase",
    "certify",
    "check_certificate",
    "decide",
    "verify",
    "worst_case",
]

moved.publish(__name__)
