"""Contrastive training on paraphrased sentences, then fine-tuning on a sentence-pair task.

    python examples/contrastive.py TRAIN TEST --model NAME [--db FILE] [--classify]

TRAIN and TEST are CSV or TSV (sentence, sentence, label), or JSON Lines (sentence1, sentence2, label). The
encoder is scored three ways: fine-tuned as it comes, after contrastive training on (sentence, unchanged copy)
pairs, where only dropout tells the two apart, and after the same training on (sentence, paraphrased sentence).
"""

import csv
import json
import random
import statistics

import click
import torch
import transformers
from scipy.stats import pearsonr
from torch.nn import functional

import ppdb

BATCH, MAX_SUBWORDS, TEMPERATURE = 32, 48, 0.05


def read_pairs(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        if path.endswith((".json", ".jsonl")):
            return [(row["sentence1"], row["sentence2"], row["label"]) for row in map(json.loads, file)]
        rows = csv.reader(file) if path.endswith(".csv") else csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [tuple(row[:3]) for row in rows if row]


class PairModel(torch.nn.Module):
    """A mean-pooled encoder. It scores a pair by its cosine or, given classes, by a layer over both vectors."""

    def __init__(self, name, classes):
        super().__init__()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.encoder = transformers.AutoModel.from_pretrained(name)
        # A multilingual model's embeddings are most of its weights, and few of them would be trained.
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.head = torch.nn.Linear(3 * self.encoder.config.hidden_size, classes) if classes else None

    def embed(self, first, second):
        inputs = self.tokenizer(
            [*first, *second], padding=True, truncation=True, max_length=MAX_SUBWORDS, return_tensors="pt"
        )
        inputs = inputs.to(self.encoder.device)
        mask = inputs["attention_mask"][..., None]
        return ((self.encoder(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)).chunk(2)

    def forward(self, first, second):
        a, b = self.embed(first, second)
        return self.head(torch.cat([a, b, (a - b).abs()], 1)) if self.head else functional.cosine_similarity(a, b)

    def contrastive_loss(self, first, second):
        """Each sentence must pick its partner out from the rest of the batch."""
        a, b = (functional.normalize(vectors) for vectors in self.embed(first, second))
        return functional.cross_entropy(a @ b.T / TEMPERATURE, torch.arange(len(a), device=a.device))

    def task_loss(self, first, second, labels):
        loss = functional.cross_entropy if self.head else functional.mse_loss
        return loss(self(first, second), torch.tensor(labels, device=self.encoder.device))


def batches(rows):
    """Columns of rows of like length, which wastes little on padding."""
    rows = sorted(rows, key=lambda row: max(len(row[0]), len(row[1])))
    return [list(zip(*rows[start : start + BATCH])) for start in range(0, len(rows), BATCH)]


def train(model, loss, rows, seed):
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], 3e-5)
    steps = batches(rows)
    model.train()
    for columns in random.Random(seed).sample(steps, len(steps)):
        optimizer.zero_grad()
        loss(*columns).backward()
        optimizer.step()


@torch.inference_mode()
def score(model, rows):
    """Accuracy, or Pearson's correlation."""
    model.eval()
    outputs, labels = zip(*((model(a, b).cpu(), torch.tensor(gold)) for a, b, gold in batches(rows)))
    outputs, labels = torch.cat(outputs), torch.cat(labels)
    return (outputs.argmax(1) == labels).float().mean().item() if model.head else pearsonr(outputs, labels).statistic


@click.command(help=__doc__)
@click.argument("train_file", metavar="TRAIN", type=click.Path(exists=True))
@click.argument("test_file", metavar="TEST", type=click.Path(exists=True))
@click.option("--model", "name", required=True, help="A Hugging Face encoder's name or folder.")
@click.option("--db", help="Default: $PPDB_PATH, else your data folder.")
@click.option("--classify", is_flag=True, help="The labels are classes, not numbers.")
@click.option("--sentences", default=2000, show_default=True, help="Sentences for contrastive training.")
@click.option("--pairs", default=1000, show_default=True, help="Labelled pairs for fine-tuning.")
@click.option("--seeds", default=3, show_default=True)
def main(train_file, test_file, name, db, classify, sentences, pairs, seeds):
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    training, test = read_pairs(train_file), read_pairs(test_file)
    classes = sorted({row[2] for row in training + test}) if classify else []
    top = 1 if classify else max(float(row[2]) for row in training)
    training, test = (
        [(a, b, classes.index(label) if classify else float(label) / top) for a, b, label in rows]
        for rows in (training, test)
    )
    results = {"none": [], "unchanged copies": [], "paraphrases": []}
    for seed in range(seeds):
        chance, augmenter = random.Random(seed), ppdb.Augmenter(ppdb.open(db), seed=seed, rate=0.2)
        texts = sorted({text for row in training for text in row[:2]})
        texts, labelled = (
            chance.sample(texts, min(sentences, len(texts))),
            chance.sample(training, min(pairs, len(training))),
        )
        partners = {"none": [], "unchanged copies": texts, "paraphrases": list(map(augmenter, texts))}
        for kind, others in partners.items():
            torch.manual_seed(seed)
            model = PairModel(name, len(classes)).to("cuda" if torch.cuda.is_available() else "cpu")
            train(model, model.contrastive_loss, zip(texts, others), seed)
            train(model, model.task_loss, labelled, seed)
            results[kind].append(score(model, test))
    for kind, scores in results.items():
        print(f"{kind}\t{statistics.mean(scores):.4f}\t{' '.join(f'{one:.4f}' for one in scores)}")


if __name__ == "__main__":
    try:
        main()
    except ppdb.Error as error:
        raise SystemExit(f"error: {error}") from None
