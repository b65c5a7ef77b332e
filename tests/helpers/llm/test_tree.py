import pytest
import torch
from transformers import AutoModelForCausalLM, GPT2Config, LlamaConfig, Qwen2Config, SmolLM3Config

from tipover.helpers.llm.attention import use_processor_attention
from tipover.helpers.llm.tree import PrefixTree

SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
WIDE = {"intermediate_size": 32, "num_key_value_heads": 2, "initializer_range": 0.3}


@pytest.fixture(
    params=[
        LlamaConfig(**SIZES, **WIDE),
        Qwen2Config(**SIZES, **WIDE),
        GPT2Config(**SIZES, initializer_range=0.3),
        SmolLM3Config(**SIZES, **WIDE, no_rope_layer_interval=2, pad_token_id=0),
    ],
    ids=lambda config: config.model_type,
)
def model(request):
    torch.manual_seed(0)
    return AutoModelForCausalLM.from_config(request.param).eval()


def assert_plain(model, tree, rows, last):
    for row, count, found in zip(rows, last, tree.log_probabilities(rows, last), strict=True):
        torch.testing.assert_close(
            found, model(torch.tensor([row])).logits[0, -count:].log_softmax(-1), atol=1e-4, rtol=0
        )


@pytest.mark.parametrize("attention", ["eager", "sdpa"])
def test_every_row_gets_the_answer_it_would_get_alone(model, attention):
    model.set_attn_implementation(attention)
    tree = PrefixTree(model)
    assert_plain(model, tree, [[1, 2, 3, 4], [1, 2, 5], [1, 2], [7], [1, 2, 5]], [1, 3, 1, 1, 2])
    assert_plain(model, tree, [[1, 2, 3, 4, 9], [1, 2, 3], [1, 2, 3, 4, 8], [1, 2, 5, 6]], [1, 2, 1, 4])
    many = torch.randint(3, (40, 30)).tolist()
    assert_plain(model, tree, many, [1 + index % 30 for index in range(40)])


def test_attention_for_processors_answers_as_that_of_transformers(model):
    rows = torch.randint(50, (3, 150))
    expected = model(rows).logits.log_softmax(-1)
    use_processor_attention(model)
    torch.testing.assert_close(model(rows).logits.log_softmax(-1), expected, atol=1e-4, rtol=0)
    found = PrefixTree(model).log_probabilities(rows.tolist(), [150] * 3)
    torch.testing.assert_close(torch.stack(found), expected, atol=1e-4, rtol=0)


def test_a_tree_forgets_all_but_the_rows_to_keep(model):
    tree = PrefixTree(model)
    tree.log_probabilities([[1, 2, 3, 4], [7, 8], [1, 2, 5, 6]])
    tree.keep([[1, 2, 5, 6, 9], [7]])
    assert len(tree) == 5
    assert_plain(model, tree, [[1, 2, 5, 6, 9], [7, 8], [1, 2, 3]], [1, 1, 1])
    assert len(tree) == 8


def test_shared_tokens_run_once_and_a_fork_leaves_its_origin_alone(model):
    counts = []
    model.get_input_embeddings().register_forward_pre_hook(lambda layer, inputs: counts.append(inputs[0].numel()))
    prefix, tree = list(range(20)), PrefixTree(model)
    tree.log_probabilities([prefix])
    for _ in range(2):
        tree.fork().log_probabilities([[*prefix, 1, 2, 3], [*prefix, 1, 2, 4]])
    assert counts == [20, 4, 4]
    assert_plain(model, tree.fork(), [[*prefix, 1, 5]], [2])
