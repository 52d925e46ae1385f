"""Folding plain English plurals. Irregular ones (mice, nuclei) stay words of their own."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NOT_PLURAL = _words(
    """
    aedes afterwards alias always angeles ascites asbestos atlas axes bacteroides bias biceps caries chaos
    christmas diabetes dynamics economics erysipelas ethics facies faeces feces forceps genetics geriatrics
    graves herpes kinetics lens mathematics measles mechanics menses meninges mers mumps nares
    news obstetrics optics orthodontics orthopaedics orthopedics paediatrics pancreas pediatrics perhaps
    pharmacodynamics pharmacokinetics physics politics pons pubes pyogenes quadriceps rabies rickets
    sars scabies series species statistics subspecies tabes testes texas triceps varices wales whereas wilms
    yaws anopheles monocytogenes elegans albicans mutans neoformans perfringens sapiens accumbens deferens
    langerhans obliterans pallens pipiens repens ixodes strongyloides clostridioides bioinformatics
    informatics epigenetics cytogenetics indices matrices vertices cortices appendices apices calves halves
    leaves knives wives midwives shelves wolves
    """
)
_NOT_PLURAL_ENDINGS = ("ss", "us", "is", "omics", "myces", "monas")
_ONLY_S = _words(
    """
    aches avalanches backaches caches calories cookies creches headaches movies niches prairies psyches quiches
    smoothies toothaches tranches zombies
    """
)
_ADDS_ES = _words(
    """
    atlases biases censuses echoes embryoes gases heroes lenses mosquitoes pancreases potatoes sinuses statuses
    tomatoes undergoes apparatuses boluses campuses plexuses
    """
)
_ADDS_ES_ENDINGS = ("sses", "xes", "ches", "shes", "viruses", "fetuses", "foetuses")
_GREEK_ENDINGS = ("lyses", "gnoses", "theses", "stases", "stenoses", "stomoses", "thromboses", "psychoses")


def singular(word: str) -> str:
    """The singular of a lower-case word, or the word itself. Folding twice changes nothing more."""
    if len(word) < 4 or word[-1] != "s" or not word[-2].isalpha():
        return word
    if word in _NOT_PLURAL or word.endswith(_NOT_PLURAL_ENDINGS):
        return word
    if word in _ONLY_S:
        return word[:-1]
    if word in _ADDS_ES or word.endswith(_ADDS_ES_ENDINGS):
        return word[:-2]
    if word.endswith(_GREEK_ENDINGS) and not word.endswith(("elastases", "catalyses", "hydrolyses")):
        return word[:-2] + "is"
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-1]
