import socket
import sqlite3
import traceback
from contextlib import closing

import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner

import nodewise as nw
from nodewise.cli.main import main
from nodewise.io.databases import connection
from nodewise.io.databases.address import Address
from nodewise.io.databases.connection import transaction
from nodewise.io.databases.engine import quoted
from nodewise.io.write.tables import write_result

RESULT = pd.DataFrame(
    {"id": ["007", "é"], "label": ["a'; --", "b"], "source": ["given", "predicted"], "confidence": [1, 0.75]}
)


def execute(database, *statements):
    with transaction(Address.of(database), writing=True) as engine:
        for sql in statements:
            engine.execute(sql)


def rows(database, table):
    with transaction(Address.of(database)) as engine:
        return engine.read(table).to_pandas()


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def database(request, tmp_path, shop):
    """The shop, with a declared key that no name would reveal."""
    if request.param == "postgres":
        address = request.getfixturevalue("postgres")
        execute(address, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")
    else:
        pytest.importorskip(
            "duckdb" if request.param == "duckdb" else "sqlite3", reason="needs nodewise[sql]"
        )
        address = str(tmp_path / f"shop.{request.param}")
    values = {
        name: ", ".join(
            f"({', '.join('NULL' if pd.isna(cell) else repr(cell) for cell in row)})"
            for row in table.itertuples(index=False)
        )
        for name, table in shop.items()
    }
    execute(
        address,
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, joined DATE, region VARCHAR(9), churned TEXT)",
        "CREATE TABLE products (id INTEGER PRIMARY KEY, category TEXT, price NUMERIC(8, 2))",
        "CREATE TABLE orders (id INTEGER, customer_id BIGINT, what INTEGER REFERENCES products (id), "
        "placed TIMESTAMP, amount FLOAT8, days_to_deliver SMALLINT)",
        *(f"INSERT INTO {name} VALUES {listed}" for name, listed in values.items()),
    )
    return address


def test_a_database_gives_what_its_frames_do(database, shop, columns):
    network, labels = nw.read(database, target="customers.churned")
    expected, known = nw.read(shop, target="customers.churned")
    assert labels == known
    pd.testing.assert_frame_equal(columns(network), columns(expected), check_like=True)
    assert "orders.what -> products (declared)" in " ".join(str(network.reading).split())


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_files_give_what_their_frames_do(kind, tmp_path, shop, columns):
    shop["orders"].loc[0, "customer_id"] = None  # so that the others are written as 7.0
    source = tmp_path / "shop.xlsx" if kind == "xlsx" else tmp_path
    if kind == "xlsx":
        with pd.ExcelWriter(source) as book:
            for name, table in shop.items():
                table.to_excel(book, sheet_name=name, index=False)
    else:
        for name, table in shop.items():
            getattr(table, f"to_{kind}")(tmp_path / f"{name}.{kind}")
    found, expected = (columns(nw.read(one, target="customers.churned")[0]) for one in (source, shop))
    pd.testing.assert_frame_equal(found, expected.rename(index=str) if kind != "parquet" else expected)


def test_like_parquet_parts_stay_one_table(tmp_path, shop):
    for part in (0, 1):
        shop["customers"].iloc[part::2].to_parquet(tmp_path / f"part-{part}.parquet", index=False)
    assert len(nw.read(tmp_path, target="churned")[0]) == 80


def test_reading_cannot_write(database):
    with pytest.raises(nw.InputError, match=r"(?i)read.?only"), transaction(Address.of(database)) as engine:
        engine.execute("DELETE FROM orders")


def test_tables_are_read_in_one_snapshot(database, shop):
    if database.endswith("duckdb"):
        pytest.skip("DuckDB lets nobody write while the file is being read")
    if database.endswith("sqlite"):
        with closing(sqlite3.connect(database)) as file:
            file.execute("PRAGMA journal_mode = WAL")
    with transaction(Address.of(database)) as engine:
        engine.read("customers")
        execute(database, "DELETE FROM orders")
        assert len(engine.read("orders")) == len(shop["orders"])


def test_only_an_untouched_result_is_replaced(database, shop):
    name = 'o"; DROP TABLE orders; -- %s?'
    write_result(RESULT[:1], f"{database}#{name}")
    write_result(RESULT, f"{database}#{name}")
    pd.testing.assert_frame_equal(rows(database, name), RESULT)
    assert list(nw.read(database, table="customers")[0].reading.facts["tables"]) == [
        "customers",
        "orders",
        "products",
    ]
    with pytest.raises(nw.InputError, match="not written by nodewise"):
        write_result(RESULT, f"{database}#ORDERS")
    execute(database, f"UPDATE {quoted(name)} SET source = 'given'")
    with pytest.raises(nw.InputError, match="someone filled in or confirmed"):
        write_result(RESULT, f"{database}#{name}")
    assert len(rows(database, "orders")) == len(shop["orders"])


def test_an_interrupted_write_changes_nothing(database, monkeypatch):
    write_result(RESULT, f"{database}#out")
    engine = connection._ENGINES[Address.of(database).engine]
    create = engine.create

    def interrupted(*arguments):
        create(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(engine, "create", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_result(RESULT[:1], f"{database}#out")
    pd.testing.assert_frame_equal(rows(database, "out"), RESULT)


@pytest.mark.parametrize("extension", ["sqlite", "duckdb"])
def test_a_new_file_is_made_only_for_writing(extension, tmp_path):
    pytest.importorskip("duckdb", reason="needs nodewise[sql]")
    path = tmp_path / f"new.{extension}"
    with pytest.raises(nw.InputError, match="no such file"):
        nw.read(path, table="out")
    assert not path.exists()
    write_result(RESULT, f"{path}#out")
    assert (list(tmp_path.iterdir()), len(rows(path, "out"))) == ([path], 2)


def test_the_command_line_shows_no_password(database, tmp_path):
    arguments = ["classify", database, "--target", "customers.churned", "-o", f"{database}#out"]
    result = CliRunner().invoke(
        main, [*arguments, "--report", str(tmp_path / "r.html")], catch_exceptions=False
    )
    assert (result.exit_code, len(rows(database, "out"))) == (0, 80)
    assert "s3cr" not in result.output + (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    "login",
    [
        "ann:s3cr@t/wr#ng@{}/postgres",
        "{}/postgres?user=ann&password=s3cr@twr",
        "ann:s3cr%40twr@{}/postgres#t",
    ],
)
def test_a_failed_login_is_clear_and_shows_no_password(login, postgres):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        servers = {
            postgres.rpartition("@")[2].partition("/")[0]: "authentication failed",
            f"127.0.0.1:{closed.getsockname()[1]}": "refused",
        }
        for server, cause in servers.items():
            with pytest.raises(nw.InputError, match=f"cannot be reached.*{cause}") as caught:
                nw.read("postgresql://" + login.format(server), table="customers")
            assert "s3cr" not in "".join(traceback.format_exception(caught.value))
            assert caught.value.__context__ is None


def test_postgres_types_without_a_like_in_arrow_are_read(postgres):
    execute(
        postgres,
        "DROP SCHEMA public CASCADE",
        "CREATE SCHEMA public",
        "CREATE TABLE t (id uuid, big numeric, at timestamptz, tags text[], doc jsonb, cost money, ip inet)",
        "INSERT INTO t VALUES (md5('a')::uuid, 12345678901234567890, "
        "'2024-01-01 02:00+02', '{a,b}', '{}', 2, '10.0.0.1')",
    )
    row = pa.Table.from_pandas(rows(postgres, "t")).to_pylist()[0]
    assert (row["id"][:8], row["big"], row["at"].hour, row["tags"], row["cost"]) == (
        "0cc175b9",
        "12345678901234567890",
        0,
        ["a", "b"],
        2,
    )


def test_an_output_in_the_folder_is_never_data_and_never_replaces_any(tmp_path, shop):
    for name, table in shop.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)

    def run(output):
        return CliRunner().invoke(
            main, ["classify", str(tmp_path), "--target", "churned", "-o", str(tmp_path / output)]
        )

    first = run("out.csv").exit_code, (tmp_path / "out.csv").read_bytes()
    assert (run("out.csv").exit_code, (tmp_path / "out.csv").read_bytes()) == first == (0, first[1])
    assert "is one of the input files" in run("orders.csv").output


def test_a_sheet_to_fill_in_may_be_a_table(database):
    arguments = ["suggest", database, "--table", "customers", "-n", "4", "-o", f"{database}#todo"]
    said = CliRunner().invoke(main, arguments, catch_exceptions=False).output
    assert "#todo` to `classify`" in said
    assert "s3cr" not in said
    execute(database, "UPDATE todo SET label = 'yes'")
    _, labels = nw.read(database, table="customers", labels=f"{database}#todo")
    assert labels == dict.fromkeys(rows(database, "todo")["id"], "yes")
