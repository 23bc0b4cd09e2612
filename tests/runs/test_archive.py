from desdl_scrapy.runs.archive import ArchivedResponse, ArchivedRun, ArchiveReader, ArchiveWriter

RUN = ArchivedRun(1, {}, is_limited=False)


def write(folder, *answers):
    writer = ArchiveWriter(folder, RUN)
    for request, body, *is_retry in answers:
        response = ArchivedResponse(200, [], body)
        writer.write("http://shop.test/", request, response, is_retry=bool(is_retry))
    writer.close()


def test_answers_come_in_order_across_workers_and_the_last_one_repeats(tmp_path):
    write(tmp_path, ("a", b"1"), ("b", b""))
    write(tmp_path, ("a", b"2"))
    reader = ArchiveReader(tmp_path)
    assert [reader.answer(each).body for each in "aaab"] == [b"1", b"2", b"2", b""]
    assert reader.answer("c") is None


def test_a_retry_replaces_the_answer_that_the_run_did_not_believe(tmp_path):
    write(tmp_path, ("a", b"blocked"), ("a", b"page", "retry"))
    assert ArchiveReader(tmp_path).answer("a").body == b"page"


def test_a_file_that_is_cut_or_damaged_anywhere_gives_whole_answers_or_none(tmp_path):
    bodies = {"a": bytes(range(256)), "b": b"<h1>Jug</h1>" * 9}
    write(tmp_path, *bodies.items())
    [file] = tmp_path.iterdir()
    whole = file.read_bytes()

    def count_answers(data):
        file.write_bytes(data)
        reader = ArchiveReader(tmp_path)
        found = {name: answer.body for name in bodies if (answer := reader.answer(name))}
        assert found.items() <= bodies.items()
        return len(found)

    counts = [count_answers(whole[:length]) for length in range(len(whole) + 1)]
    assert counts == sorted(counts) and set(counts) == {0, 1, 2}
    for at, byte in enumerate(whole):
        count_answers(whole[:at] + bytes([byte ^ 4]) + whole[at + 1 :])
