"""The peer: the basic word model from pubmed_parser, scikit-learn, SciPy and sparse_dot_topn, on all cores.

    python stock_pipeline.py build MODEL FILE...
    python stock_pipeline.py embed MODEL OUT FILE...

It does less than glassvec: no articles without an abstract, no revisions and no deletions.
"""

import lzma
import multiprocessing
import os
import sys

import joblib
import numpy as np
import orjson
import scipy.sparse as sp
from sklearn.feature_extraction.text import CountVectorizer
from sparse_dot_topn import sp_matmul_topn

THREADS = os.cpu_count()


def articles_in(file):
    if file.endswith((".xml", ".xml.gz")):
        from pubmed_parser import parse_medline_xml

        records = parse_medline_xml(file)
    else:
        with lzma.open(file) if file.endswith(".xz") else open(file, "rb") as lines:  # noqa: PTH123
            records = [orjson.loads(line) for line in lines]
    found = []
    for record in records:
        abstract = record.get("abstract")
        if abstract and isinstance(abstract, str):
            text = record["title"] + " " + abstract
            if len(text.split()) >= 25:
                found.append((int(record["pmid"]), text))
    return found


def load(files):
    pmids, texts = [], []
    with multiprocessing.Pool(THREADS) as pool:
        for found in pool.imap(articles_in, files):
            pmids += (pmid for pmid, _ in found)
            texts += (text for _, text in found)
    return pmids, texts


def strongest(left, right, **options):
    return sp_matmul_topn(left, right, top_n=300, n_threads=THREADS, **options)


def build(model_file, *files):
    vectorizer = CountVectorizer(stop_words="english", binary=True, min_df=5, max_features=50_000, dtype=np.int32)
    holds = vectorizer.fit_transform(load(files)[1])
    together = sp.triu(holds.T @ holds, 1).tocoo()
    df = np.bincount(holds.indices).astype(np.float32)

    by_frequency = (df[together.row] * df[together.col]).argsort()
    counts = together.data[by_frequency].astype(np.float32)
    whole = len(counts) // 500 * 500
    for bins in (counts[:whole].reshape(-1, 500), counts[whole:].reshape(1, -1)):
        if bins.size:
            bins /= bins.mean(axis=1, keepdims=True)
    passing = counts >= 1.25
    kept = by_frequency[passing]
    upper = sp.coo_matrix((np.log(counts[passing]), (together.row[kept], together.col[kept])), together.shape).tocsr()
    joblib.dump((vectorizer, strongest(sp.eye(len(df), dtype=np.float32, format="csr"), upper + upper.T)), model_file)


def embed(model_file, out_file, *files):
    vectorizer, term_vectors = joblib.load(model_file)
    pmids, texts = load(files)
    vectors = strongest(vectorizer.transform(texts).astype(np.float32), term_vectors, sort=True)
    terms = vectorizer.get_feature_names_out()
    cuts = vectors.indptr[1:-1]
    with open(out_file, "wb") as out:  # noqa: PTH123
        for pmid, ids, weights in zip(
            pmids, np.split(vectors.indices, cuts), np.split(vectors.data, cuts), strict=True
        ):
            message = {"pmid": pmid, "ids": ids, "terms": terms[ids].tolist(), "weights": weights}
            out.write(orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")


if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    (build if command == "build" else embed)(*arguments)
