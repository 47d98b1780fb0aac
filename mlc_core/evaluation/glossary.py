"""What the choices are called and what the terms mean. Importing it loads no kernel."""

CHOICE_NAMES = {
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "example_f1": "Example F1",
    "recall_floor": "Precision, with a recall floor",
    "ngrams": "N-grams: word pairs and pieces",
    "shared": "One stacker for all labels",
    "ridge": "A ridge regression for each label",
    "weights": "Weights set by hand",
    "pca+encodings": "PCA + encodings",
    "pca": "PCA",
    "normalised+encodings": "Normalised + encodings",
    "svm": "Linear SVM",
}

MEASURES = {
    "precision": "The share of the given labels that are right.",
    "recall": "The share of the true labels that are given.",
    "f1": "F1 balances precision and recall: it is high only when few labels are wrongly given "
    "and few are missed.",
}
AVERAGES = {
    "micro": "Micro pools all decisions, so common labels count most.",
    "macro": "Macro is the mean over labels, so rare ones count as much.",
    "example": "Example is the mean over documents.",
}
OPERATING_POINT = (
    "The operating point is all that turns scores into labels: the rule, p, λ, the members in use "
    "and any labels' own thresholds."
)
STACKER = (
    "A stacker is a small second model that learns how to join the scores of the first ones, the "
    "members, into one score for each label."
)
SUPPORT = "Support is the number of these rows that have the label."
LOGIT = "A logit is a probability's log odds: 0 is 50%, 2 is 88% and −2 is 12%."


def about_figure(average: str, measure: str) -> str:
    return f"{MEASURES[measure]} {AVERAGES[average]}"


def explained(text: str) -> str:
    """The text, and what a stacker is if it speaks of one."""
    return f"{text} {STACKER}" if "stacker" in text.lower() else text
