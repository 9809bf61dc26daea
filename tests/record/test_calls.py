"""Each kind of MPI call becomes the right events, under both MPIs."""

from collections import Counter

from jobs import line_of, record_job, record_whole, scenario
from support import each_mpi, launch, run


def senders(recording, rank):
    """For each receive on `rank`, the index of its send."""
    return [partners[0]["index"] for kind, partners in recording.on(rank, "kind", "partners")
            if kind == "R"]


@each_mpi
def test_a_ring_has_its_messages_and_lines(tmp_path, mpi):
    ring = record_whole(tmp_path, mpi, 3, "ring", 2)
    send, wait = line_of("transfers.c", "ring send"), line_of("transfers.c", "ring wait")
    assert ring.done.stdout == "token 1\n"
    assert ring.on(2, "name", "dest", "source", "size", "line", "function") == 2 * [
        ("W_1", [0], None, 4, send, "ring"), ("R_1", None, 1, 4, wait, "ring")]
    assert ring.info["calls"] == 3 * (2 + 2 * 3)
    for receive in (event for event in ring.events if event["kind"] == "R"):
        sent = ring.on(receive["source"], "time")[receive["partners"][0]["index"]]
        assert sent <= receive["time"] + receive["duration"] + 1e-12


@each_mpi
def test_every_send_mode(tmp_path, mpi):
    modes = record_whole(tmp_path, mpi, 2, "modes")
    assert modes.on(1, "tag", "size")[1:] == [(tag, 4 * tag + 4) for tag in range(12)]
    names = ("synchronous", "buffered", "ready", "nonblocking")
    flags = [[name for name in names if send.get(name)] for send in modes.elements(0, "send")]
    blocking = [[], ["synchronous"], ["buffered"], ["ready"]]
    assert flags == blocking + 2 * [mode + ["nonblocking"] for mode in blocking]
    assert all(send.get("other") not in (None, "none") for send in modes.elements(0, "send")[4:])


@each_mpi
def test_receives_pair_as_posted_and_stand_where_they_complete(tmp_path, mpi):
    waits = record_whole(tmp_path, mpi, 2, "completions")
    order = [9, 8, 7, 6, 5, 4, 3, 1, 2, 0]
    assert senders(waits, 1) == order
    assert waits.on(1, "size", "wildcard") == [(k + 1, k % 2 == 1) for k in order]
    assert [call.removeprefix("MPI_") for call in waits.on(1, "call")] == [
        "Wait", "Waitany", "Waitsome", "Test", "Testany", "Testsome", "Request_get_status",
        "Testall", "Testall", "Waitall"]


@each_mpi
def test_a_persistent_request_is_an_event_for_each_start(tmp_path, mpi):
    starts = record_whole(tmp_path, mpi, 2, "persistent")
    assert starts.on(0, "name", "call") == 3 * [("W_2", "MPI_Start")]
    assert starts.on(1, "name", "wildcard") == 3 * [("R_2", True)]


@each_mpi
def test_a_matched_probe_counts_as_the_post(tmp_path, mpi):
    probes = record_whole(tmp_path, mpi, 2, "probes")
    assert senders(probes, 1) == [0, 3, 2, 1]
    assert probes.on(1, "size", "wildcard") == [(1, True), (4, False), (3, True), (2, False)]


@each_mpi
def test_sendrecv_with_derived_types(tmp_path, mpi):
    exchanges = record_whole(tmp_path, mpi, 2, "exchanges")
    assert exchanges.on(0, "name", "size") == [("W_1", 24), ("R_1", 24), ("W_2", 12)]
    assert exchanges.on(1, "name", "size") == [("W_1", 24), ("R_1", 24), ("R_2", 12)]


@each_mpi
def test_null_peers_and_cancelled_requests_are_no_events(tmp_path, mpi):
    quiet = record_whole(tmp_path, mpi, 2, "no-messages")
    assert quiet.on(0, "name") == ["C_barrier", "W_1", "R_1"]
    kinds = Counter(aside.get("kind") for aside in quiet.elements(0, "aside"))
    assert kinds == {"null-peer": 6, "cancelled": 1}


@each_mpi
def test_calls_that_fail_move_no_message_but_truncated_ones_do(tmp_path, mpi):
    errors = record_whole(tmp_path, mpi, 2, "errors")
    assert errors.on(0, "name") == 4 * ["W_1"]
    assert senders(errors, 1) == [0, 1, 2, 3]
    assert len(errors.elements(0, "*[@error]")) == 5


@each_mpi
def test_polls_in_turn_fold_into_counts(tmp_path, mpi):
    polls = record_whole(tmp_path, mpi, 1, "polls")
    folded = [(call.get("name"), call.get("repeats"))
              for call in polls.elements(0, "call[@failed-poll]")]
    assert folded == 2 * [("MPI_Test", "50000"), ("MPI_Test", "50000"), ("MPI_Iprobe", "50000")]
    assert polls.info["calls"] == 300_010
    assert (polls.path / "rank-0.rec").stat().st_size < 1500


@each_mpi
def test_the_values_of_mpi_wtime_are_kept_exactly(tmp_path, mpi):
    clock = record_whole(tmp_path, mpi, 1, "clock")
    assert clock.wtimes(0) == clock.done.stdout.split() != []

    # Barrier k lies between readings k and k + 1, which pins the length of a second.
    readings, barriers = list(map(float.fromhex, clock.wtimes(0))), clock.on(0, "time")
    assert barriers[3] - barriers[0] <= 1.01 * (readings[4] - readings[0])
    assert barriers[4] - barriers[0] >= 0.99 * (readings[4] - readings[1])


def test_more_distinct_calls_than_the_recorder_remembers(tmp_path):
    variety = record_whole(tmp_path, "openmpi", 1, "variety")
    assert [int(each.get("tag", 0)) for each in variety.elements(0, "recv")] == [*range(30000)]
    assert {send.get("other") for send in variety.elements(0, "send")} == {"60001"}


def test_a_repeated_call_takes_a_few_bytes(tmp_path):
    ring = record_whole(tmp_path, "openmpi", 1, "ring", 20000)
    assert (ring.path / "rank-0.rec").stat().st_size / ring.info["calls"] < 6


@each_mpi
def test_every_collective(tmp_path, mpi):
    everything = record_whole(tmp_path, mpi, 4, "collectives")
    sizes_on_rank_1 = dict(
        barrier=0, bcast=12, scatter=8, scatterv=4, gather=8, gatherv=8, allgather=8, allgatherv=8,
        alltoall=32, alltoallv=16, alltoallw=16, reduce=20, allreduce=20, reduce_scatter=40,
        reduce_scatter_block=32, scan=4, exscan=4)
    expected = []
    for name, size in sizes_on_rank_1.items():
        kind = "M" if name in ("bcast", "scatter", "scatterv") else "C"
        expected += [(f"{kind}_{name}", size), (f"C_i{name}", size)]
    assert everything.on(1, "name", "size") == expected
    assert everything.on(1, "dest")[2] == [0, 2, 3]
    assert everything.on(3, "name", "source", "size")[6] == ("R_scatterv", 1, 16)
    assert {name for name, root in everything.on(3, "tag", "root") if root == 1} == {
        "ibcast", "iscatter", "iscatterv", "gather", "igather", "gatherv", "igatherv", "reduce",
        "ireduce"}


@each_mpi
def test_neighbourhoods_know_their_sources(tmp_path, mpi):
    topologies = record_whole(tmp_path, mpi, 4, "neighbourhoods")
    for rank, expected in {0: ["1", "2", "3", "3", "1"], 2: ["1 3", "0", "1", "1", "1 3"]}.items():
        heard = [coll.get("neighbours") for coll in topologies.elements(rank, "coll")[3:]]
        assert heard[::2] == heard[1::2] == expected


@each_mpi
def test_communicators_get_the_same_numbers_in_every_run(tmp_path, mpi):
    made = record_whole(tmp_path, mpi, 4, "communicators")
    world = "0 1 2 3"
    assert [comm.get("members") for comm in made.xml.findall("comm")] == [
        world, world, world, "2 0", "3 1", world, world, "0 1", "2 3", world, "3 0 1", "2",
        "3 0 1", "0", "1", "3"]
    assert made.xml.find("comm").get("name") == "copy"
    assert [row[1:] for row in made.on(3, "kind", "comm", "dest") if row[0] == "W"] == [
        (5, [1]), (11, [1]), (13, [1]), (16, [3])]
    assert ("comm_create_group", 13) in made.on(0, "tag", "comm")


@each_mpi
def test_intercommunicators(tmp_path, mpi):
    inter = record_whole(tmp_path, mpi, 4, "intercommunicators")
    comms = inter.xml.findall("comm")
    assert [(comm.get("members"), comm.get("first-group")) for comm in comms] == [
        ("0 2", None), ("1 3", None), ("0 2 1 3", "2"), ("0 2 1 3", "2"), ("1 3 0 2", None)]
    assert inter.on(2, "name", "comm", "dest", "source", "root")[1:] == [
        ("C_intercomm_create", 3, None, None, None), ("C_comm_dup", 3, None, None, None),
        ("W_1", 4, [1], None, None), ("R_1", 4, None, 1, None), ("M_bcast", 3, [1, 3], None, None),
        ("C_reduce", 3, None, None, 2), ("C_intercomm_merge", 3, None, None, None),
        ("R_1", 5, None, 1, None)]
    assert "bcast" not in inter.on(0, "tag")


@each_mpi
def test_one_sided_calls_are_timed_and_said_to_order_nothing(tmp_path, mpi):
    window = record_job(tmp_path, launch(mpi, 2, scenario(mpi), "windows"))
    window.assert_whole("lacks-order")
    assert window.done.stderr.count("calls MPI_Win_lock, and Clew does not know") == 1
    assert window.on(0, "name") == ["C_win_allocate", "C_win_fence", "C_win_fence", "C_win_free"]
    assert {"MPI_Put", "MPI_Rget", "MPI_Win_lock"} <= {
        call.get("name") for call in window.elements(0, "call[@duration]")}
    assert "one-sided" in window.notes


@each_mpi
def test_file_calls_hide_the_messages_that_they_are_built_on(tmp_path, mpi):
    files = record_whole(tmp_path, mpi, 2, "files", tmp_path / "data")
    assert files.on(1, "tag") == [
        "file_open", "file_write_at_all", "file_sync", "file_iread_at_all", "file_close"]
    assert files.info["calls"] == 2 * 9


def test_spawned_processes_stay_out(tmp_path):
    # Shared memory does not reach from one job to another.
    job = launch("openmpi", 2, "--mca", "btl_tcp_if_include", "lo", scenario(), "spawn")
    parents = record_job(tmp_path, [word.replace("self,vader", "self,tcp") for word in job])
    parents.assert_whole("lacks-order")
    assert parents.on(0, "name") == ["C_comm_spawn", "C_barrier"]
    assert "spawned" in parents.notes
    assert parents.done.stderr.count("clew:") == parents.done.stderr.count("spawned") == 1


@each_mpi
def test_calls_from_callbacks_inside_mpi(tmp_path, mpi):
    nested = record_whole(tmp_path, mpi, 2, "callback")
    assert nested.on(0, "name", "function") == [("C_barrier", "synchronize")]


@each_mpi
def test_threads_lose_nothing(tmp_path, mpi):
    threads = record_whole(tmp_path, mpi, 2, "threads", "apart")
    counts = Counter(threads.on(0, "tag", "thread"))
    assert counts.pop(("barrier", 0)) == 1
    assert sorted(thread for _, thread in counts) == [1, 2, 3]
    assert set(counts.values()) == {400}
    assert threads.notes == ""


def test_threads_on_one_channel_are_called_ambiguous(tmp_path):
    threads = record_whole(tmp_path, "openmpi", 2, "threads", "together")
    assert threads.info["messages"] == 1200
    assert "ambiguous on ranks 0,1" in threads.notes and "tag 7" in threads.notes


def test_a_forked_child_leaves_the_file_alone(tmp_path):
    assert record_whole(tmp_path, "openmpi", 1, "fork").info["messages"] == 10


@each_mpi
def test_user_events_and_names(tmp_path, mpi):
    named = record_whole(tmp_path, mpi, 3, "annotated")
    assert named.on(0, "name")[1:] == ["U_start", "M_pivot", "W_early", "R_early", "U_merge"]
    assert named.on(0, "line")[1] == line_of("annotated.c", "plain event")
    assert named.on(1, "fields")[-1] == dict(
        level=-5_000_000_000, error=0.25, side="left of the middle", digits="12", wild="inf")
    assert named.xml.find("comm").get("name") == "rows"
    unrecorded = run(*launch(mpi, 3, scenario(mpi), "annotated"))
    assert unrecorded.stdout == named.done.stdout == "got 17\n"
