"""Folding plain English plurals. Irregular ones (mice, nuclei) stay words of their own."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _endings(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_NOT_PLURAL = _words(
    """
    abducens accumbens achilles actinomycetemcomitans adherens aedes aerogenes afterwards albicans
    alcaligenes alias always ames angeles anopheles apices appendices apropos arthritides asbestos ascites
    athens atlas axes azygos bayes bias biogas calices calves calyces caries chagas chaos charles
    chlorpyrifos christmas comedones coombs cordyceps cortices danlos deferens deformans dissecans douglas
    ehlers elegans enterobacterales erysipelas evans facies faeces feces firmicutes forceps fuchs gibbs
    gigas glans graves halves helices herpes hives hopkins housewives hras hydrops indices infestans
    interrogans ixodes james jeghers jones kansas knives kras krebs langerhans langhans leaves lens
    massachusetts mathematics matrices measles menkes menses mentagrophytes mers mesonephros midwives
    migrans molasses monocytogenes mumps mutans nares neoformans netherlands news nidulans nigricans
    nowadays nras obliterans obstetrics odds optics orthodontics orthopaedics orthopedics overseas pallens
    perfringens perhaps perthes phalanges phyllodes pipiens politics pons protuberans pubes pyogenes repens
    reynolds rickets sachs sapiens sarcoptes sars scabies series shelves shingles stapes stokes syngas tabes
    talipes teres testes texas thomas trans ulcerans varices vasculitides vertices viridans waals wales
    whereas wilms wives wolves yaws
    """
)
_NOT_PLURAL_ENDINGS = _endings(
    """
    amnios cetes diabetes dynamics escens ethics faciens ficans genetics iatrics iceps informatics is
    kinetics mechanics meninges monas myces oides omics ophthalmos pancreas physics psoas rabies spadias
    species ss statistics us
    """
)
_ONLY_S = _words(
    """
    aches avalanches backaches caches calories catalyses cookies creches elastases headaches hydrolyses
    kilocalories movies niches prairies psyches quiches smoothies toothaches tranches zombies
    """
)
_ADDS_ES = _words(
    """
    apparatuses atlases biases boluses buffaloes buses campuses cargoes censuses echoes embryoes focuses
    gases heroes irises lenses mosquitoes nexuses pancreases plexuses potatoes sinuses statuses tomatoes
    undergoes uteruses
    """
)
_ADDS_ES_ENDINGS = _endings("sses xes ches shes viruses fetuses foetuses")
_GREEK_ENDINGS = _endings(
    """
    atelectases crises gnoses idoses keratoses lyses matoses mitoses mycoses necroses neuroses orthoses
    ostoses physes psychoses scleroses stases stenoses stomoses symbioses theses thromboses zoonoses
    """
)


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
    if word.endswith(_GREEK_ENDINGS):
        return word[:-2] + "is"
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-1]
