"""Words that say nothing of a text's subject. As in `prediction/words.py`, they have no capital and no apostrophe."""

import numpy as np

# A language's fillers are dropped only where they are this much of all the words, so "die" and "war" stay in English.
LEAST_FRACTION = 0.06

_BY_LANGUAGE = {
    "English": """
        a about after again all also am an and any are arent as at be because been before being both but by can cannot
        cant could couldnt did didnt do does doesnt doing dont each even ever for from get gets getting got had has
        hasnt have havent having he her here hes him his how however i if ill im in into is isnt it its ive just let may
        me might more most much must my no nor not now of off on once one only or other our out over please really said
        says she should so some still such than that thats the their them then there theres these they theyre this those
        though to too until up ur us very via was wasnt we were what whats when where whether which while who whom whose
        why will with within without wont would wouldnt yet you youll your youre youve""",
    "German": """
        aber als am auch auf aus bei bin bis das dass dem den der des die diese du ein eine einem einen einer er es für
        habe haben hat ich ihr im in ist kann mein meine mich mir mit nach nicht noch nur oder sehr sich sie sind so um
        und vom von war was wenn werden wie wir wird wurde zu zum zur""",
    "French": """
        a à au aux avec ce ces cest cette comment dans de des du dun dune elle en est et été il ils jai je la le les lui
        ma mais me mes moi mon ne nest nous on ont ou par pas plus pour que qui sa se ses son sont suis sur très tu un
        une vos votre vous y""",
    "Spanish": """
        a al como cómo con cuando de del el ella en es esta está este fue ha han hay he la las le lo los más me mi mis
        muy no o para pero por porque puedo que qué se si sin son su sus te tu un una y ya yo""",
    "Portuguese": """
        a ao as com como da das de do dos e é ela ele em está eu foi isso já mais mas me meu minha muito na não nas no
        nos o os ou para por que se sem ser seu sua tem um uma você""",
    "Italian": """
        a al alla anche che ci come con da dei del della di e è gli ha ho i il in io la le lo ma mi mia mio molto nel
        nella non o per più questo se si sono su un una""",
    "Dutch": """
        aan al als bij dat de die dit een en er heb heeft het hij hoe ik in is je kan maar met mijn naar niet nog of om
        ook op te van voor was wat we wel ze zijn""",
    "Russian": """
        а бы был была было в вы да для до его если есть же за и из или их к как когда меня мне мой мы на не нет но о он
        она они от очень по при с так то только у уже что это я""",
    "Arabic": "أن أنا أو إلى إن التي الذي ثم على عن في قد كان كل كيف لا لم ما مع من هذا هذه هل هو هي و",
    "Hindi": "आप इस एक और कर का कि की के को क्या तो था नहीं ने पर भी में मेरा मेरी मैं यह से हूँ है हैं हो",
    # Each character is a word here. Two characters together say nothing if either is one of these.
    "Chinese": """
        的 了 是 我 你 他 她 它 们 們 这 這 那 也 都 就 还 還 很 太 挺 啊 吧 呢 吗 嗎 呀 哦 啦 么 麼 和 在 又
        个 個 得 给 給 有 什 怎 才 但 而 且""",
    "Japanese": "の は が を に で と も へ や か ね よ た て だ な し す ま る れ っ ん い",
}
FILLERS = [frozenset(words.split()) for words in _BY_LANGUAGE.values()]
# These are what is left of links and HTML, in texts of any language.
MARKUP = ["amp", "br", "com", "gt", "href", "html", "http", "https", "lt", "nbsp", "quot", "www"]


def fillers_among(spellings: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Tell for each word whether it is a filler. `counts` is how often each occurs in the texts."""
    is_listed = np.array([[word in fillers for word in spellings.tolist()] for fillers in FILLERS], bool)
    is_filler = np.isin(spellings, MARKUP)
    # The commonest language goes first, because "a" and "in" in English texts are no sign of Italian.
    for language in np.argsort(-(is_listed @ counts), kind="stable"):
        if counts[is_listed[language] & ~is_filler].sum() >= LEAST_FRACTION * counts.sum():
            is_filler |= is_listed[language]
    return is_filler
