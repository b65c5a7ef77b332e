"""The helper models for languages other than English."""

from tipover.core.language import word_set

NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
FLUENCY_MODEL = "FacebookAI/xlm-roberta-base"
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: The larger languages of CC-100, the corpus that all three go back to.
LANGUAGES = word_set(
    "af am ar az be bg bn bs ca cs cy da de el es et eu fa fi fr gl gu he hi hr hu hy id is it ja ka kk km kn ko lt lv "
    "mk ml mn mr ms my ne nl no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh"
)
