import pytest
import stormpy


def chance(path, formula):
    program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(formula, program)
    model = stormpy.build_model(program, properties)
    return stormpy.model_checking(model, properties[0]).at(model.initial_states[0])


@pytest.mark.parametrize("case", ["war", "gamble", "rescue", "tree"])
def test_storm_gives_the_same_ending_chances(reignsim, tmp_path, case):
    chain, process = tmp_path / "chain.pm", tmp_path / "process.nm"
    solved = reignsim("solve", f"tests/cases/{case}", "--policy", "greedy", "--prism", chain, "--no-save")
    reignsim("solve", f"tests/cases/{case}", "--prism", process, "--mdp", "--no-save")
    for ending, share in solved["policies"]["greedy"]["endings"].items():
        assert chance(chain, f'P=? [F "{ending}"]') == pytest.approx(share["value"], abs=1e-6)
        for side, operator in [("least", "Pmin"), ("most", "Pmax")]:
            exact = solved["steering"][ending][side]["value"]
            assert chance(process, f'{operator}=? [F "{ending}"]') == pytest.approx(exact, abs=1e-6)
