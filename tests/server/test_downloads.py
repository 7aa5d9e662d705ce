from contextlib import ExitStack
from secrets import token_hex

from tests.server.lab import PASSWORD, Server, User, wait_until

SIZE = 48 << 20  # more than waitress and the system will buffer


def test_stalled_downloads_hold_up_nobody_and_each_file_goes_once_it_is_closed(tmp_path):
    with Server(tmp_path / "data", password=PASSWORD, workers=2) as server:
        user = User(server.url, PASSWORD).begin()
        folder = server.data_dir / "workspaces" / user.workspace_id / "downloads"
        folder.mkdir()
        with ExitStack() as stalled:
            for _ in range(34):  # more than both workers' threads
                with (folder / (token := token_hex(16))).open("wb") as file:
                    file.truncate(SIZE)
                address = f"downloads/{user.workspace_id}/{token}"
                last = stalled.enter_context(user.get(address, stream=True, timeout=30))
            assert user.paint("draw-maps")["plots"]
            assert len(last.content) == SIZE
        wait_until(lambda: not any(folder.iterdir()))
