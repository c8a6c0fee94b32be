"""Models that a person can read, check and ship.

Names are imported on first use, which keeps scikit-learn's import off the command line's path.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from glasswood.data.corpora import read_corpus as read_corpus
    from glasswood.data.read import read_table as read_table
    from glasswood.errors import DataWarning as DataWarning
    from glasswood.errors import GlasswoodError as GlasswoodError
    from glasswood.estimators.baselines import LinearClassifier as LinearClassifier
    from glasswood.estimators.baselines import LinearRegressor as LinearRegressor
    from glasswood.estimators.baselines import MLPClassifier as MLPClassifier
    from glasswood.estimators.baselines import MLPRegressor as MLPRegressor
    from glasswood.estimators.baselines import SVMClassifier as SVMClassifier
    from glasswood.estimators.baselines import SVMRegressor as SVMRegressor
    from glasswood.estimators.clusters import DensityClustering as DensityClustering
    from glasswood.estimators.clusters import DivisiveClustering as DivisiveClustering
    from glasswood.estimators.clusters import KMeansClustering as KMeansClustering
    from glasswood.estimators.concepts import CurrentBestHypothesis as CurrentBestHypothesis
    from glasswood.estimators.concepts import VersionSpace as VersionSpace
    from glasswood.estimators.ensembles import AdaBoostClassifier as AdaBoostClassifier
    from glasswood.estimators.ensembles import ForestClassifier as ForestClassifier
    from glasswood.estimators.ensembles import ForestRegressor as ForestRegressor
    from glasswood.estimators.fuzzy_classic import FuzzyID3Classifier as FuzzyID3Classifier
    from glasswood.estimators.fuzzy_classic import MinAmbiguityClassifier as MinAmbiguityClassifier
    from glasswood.estimators.fuzzy_tuned import FuzzyTreeClassifier as FuzzyTreeClassifier
    from glasswood.estimators.fuzzy_tuned import FuzzyTreeRegressor as FuzzyTreeRegressor
    from glasswood.estimators.label_trees import MultiLabelForest as MultiLabelForest
    from glasswood.estimators.label_trees import MultiLabelTree as MultiLabelTree
    from glasswood.estimators.multilabel import BinaryRelevance as BinaryRelevance
    from glasswood.estimators.multilabel import ClassifierChain as ClassifierChain
    from glasswood.estimators.multilabel import LabelPowerset as LabelPowerset
    from glasswood.estimators.multilabel import RAkEL as RAkEL
    from glasswood.estimators.naive_bayes import NaiveBayesClassifier as NaiveBayesClassifier
    from glasswood.estimators.networks import BayesianNetwork as BayesianNetwork
    from glasswood.estimators.selection import FeatureSelector as FeatureSelector
    from glasswood.estimators.stacking import StackingClassifier as StackingClassifier
    from glasswood.estimators.stacking import StackingRegressor as StackingRegressor
    from glasswood.estimators.tagging import Tagger as Tagger
    from glasswood.estimators.transformers import Discretiser as Discretiser
    from glasswood.estimators.transformers import Fuzzifier as Fuzzifier
    from glasswood.estimators.trees import C45Classifier as C45Classifier
    from glasswood.estimators.trees import CARTClassifier as CARTClassifier
    from glasswood.estimators.trees import CARTRegressor as CARTRegressor
    from glasswood.estimators.trees import ID3Classifier as ID3Classifier
    from glasswood.estimators.trees import TreeClassifier as TreeClassifier
    from glasswood.estimators.trees import TreeRegressor as TreeRegressor
    from glasswood.evaluate.multilabel.tools import label_dependence as label_dependence
    from glasswood.evaluate.multilabel.tools import label_folds as label_folds
    from glasswood.explain import reason_columns as reason_columns
    from glasswood.learn.bayes.networks.untargeted import learn_network as learn_network
    from glasswood.learn.comparison import compare as compare
    from glasswood.learn.concepts.conflict import ConceptConflict as ConceptConflict
    from glasswood.learn.concepts.pac import pac_error as pac_error
    from glasswood.learn.concepts.pac import pac_examples as pac_examples
    from glasswood.learn.fuzzy.measures import ambiguity as ambiguity
    from glasswood.learn.fuzzy.measures import classification_ambiguity as classification_ambiguity
    from glasswood.learn.fuzzy.measures import fuzzy_entropy as fuzzy_entropy
    from glasswood.learn.fuzzy.measures import subsethood as subsethood
    from glasswood.learn.fuzzy.measures import vagueness as vagueness
    from glasswood.learn.procedure import edit as edit
    from glasswood.learn.procedure import score as score
    from glasswood.learn.procedure import train as train
    from glasswood.learn.rules import simplify as simplify
    from glasswood.learn.summary import summarise as summarise
    from glasswood.models.file import load as load
    from glasswood.models.from_sklearn import from_sklearn as from_sklearn
    from glasswood.models.networks.bif import read_bif as read_bif

_HOMES = {
    "label_dependence": "evaluate.multilabel.tools",
    "label_folds": "evaluate.multilabel.tools",
    "learn_network": "learn.bayes.networks.untargeted",
    "read_bif": "models.networks.bif",
    "pac_examples": "learn.concepts.pac",
    "pac_error": "learn.concepts.pac",
    "ConceptConflict": "learn.concepts.conflict",
    "ForestClassifier": "estimators.ensembles",
    "ForestRegressor": "estimators.ensembles",
    "AdaBoostClassifier": "estimators.ensembles",
    "StackingClassifier": "estimators.stacking",
    "StackingRegressor": "estimators.stacking",
    "FeatureSelector": "estimators.selection",
    "BinaryRelevance": "estimators.multilabel",
    "LabelPowerset": "estimators.multilabel",
    "ClassifierChain": "estimators.multilabel",
    "RAkEL": "estimators.multilabel",
    "MultiLabelTree": "estimators.label_trees",
    "MultiLabelForest": "estimators.label_trees",
    "Tagger": "estimators.tagging",
    "NaiveBayesClassifier": "estimators.naive_bayes",
    "LinearRegressor": "estimators.baselines",
    "LinearClassifier": "estimators.baselines",
    "SVMClassifier": "estimators.baselines",
    "SVMRegressor": "estimators.baselines",
    "MLPClassifier": "estimators.baselines",
    "MLPRegressor": "estimators.baselines",
    "BayesianNetwork": "estimators.networks",
    "VersionSpace": "estimators.concepts",
    "CurrentBestHypothesis": "estimators.concepts",
    "DivisiveClustering": "estimators.clusters",
    "KMeansClustering": "estimators.clusters",
    "DensityClustering": "estimators.clusters",
    "summarise": "learn.summary",
    "compare": "learn.comparison",
    "read_corpus": "data.corpora",
    "read_table": "data.read",
    "DataWarning": "errors",
    "GlasswoodError": "errors",
    "C45Classifier": "estimators.trees",
    "CARTClassifier": "estimators.trees",
    "CARTRegressor": "estimators.trees",
    "FuzzyTreeClassifier": "estimators.fuzzy_tuned",
    "FuzzyTreeRegressor": "estimators.fuzzy_tuned",
    "ID3Classifier": "estimators.trees",
    "TreeClassifier": "estimators.trees",
    "TreeRegressor": "estimators.trees",
    "FuzzyID3Classifier": "estimators.fuzzy_classic",
    "MinAmbiguityClassifier": "estimators.fuzzy_classic",
    "Discretiser": "estimators.transformers",
    "Fuzzifier": "estimators.transformers",
    "ambiguity": "learn.fuzzy.measures",
    "classification_ambiguity": "learn.fuzzy.measures",
    "fuzzy_entropy": "learn.fuzzy.measures",
    "subsethood": "learn.fuzzy.measures",
    "vagueness": "learn.fuzzy.measures",
    "reason_columns": "explain",
    "simplify": "learn.rules",
    "edit": "learn.procedure",
    "score": "learn.procedure",
    "train": "learn.procedure",
    "load": "models.file",
    "from_sklearn": "models.from_sklearn",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "agents":
        return import_module("glasswood.agents")
    if name not in _HOMES:
        raise AttributeError(f"module 'glasswood' has no attribute {name!r}")
    return getattr(import_module(f"glasswood.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
