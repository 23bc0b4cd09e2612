from desdl_scrapy.health.witnesses import dead_witnesses, disputed_columns
from desdl_scrapy.wrapper import voting


def heard(*witnesses):
    """For each witness of a price, its rows by verdict."""
    return {
        voting.Testimony("price", number, verdict): rows
        for number, verdicts in enumerate(witnesses)
        for verdict, rows in verdicts.items()
    }


AGREES, DIFFERS = {"agrees": 20}, {"agrees": 5, "differs": 15}


def test_a_witness_is_dead_when_it_is_nearly_always_silent():
    assert dead_witnesses(heard({"silent": 19, "agrees": 1}, AGREES)) == ["price"]
    assert dead_witnesses(heard({"silent": 10, "agrees": 10}, AGREES)) == []
    assert dead_witnesses(heard({"silent": 2}, {"agrees": 2})) == []


def test_a_column_is_disputed_when_its_witnesses_stop_agreeing():
    assert disputed_columns(heard(AGREES, DIFFERS), heard(AGREES, AGREES)) == ["price"]


def test_a_witness_that_always_differed_or_that_two_others_outweigh_is_no_dispute():
    assert disputed_columns(heard(AGREES, DIFFERS), heard(AGREES, DIFFERS)) == []
    assert disputed_columns(heard(AGREES, DIFFERS, AGREES), heard(AGREES, AGREES, AGREES)) == []
