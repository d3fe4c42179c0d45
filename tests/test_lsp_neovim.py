"""A real Neovim, with the configuration that docs/editors.md gives."""

import os
import re
import shlex
import shutil
from pathlib import Path
from subprocess import DEVNULL, run

import pytest
from helpers import NEXTWORD, PROMPT, ROOT, write

# Presses keys as a person does, and waits for a word to head the menu before it takes it.
DRIVER = """
local function until_(condition)
  local this = coroutine.running()
  repeat
    vim.defer_fn(function() coroutine.resume(this) end, 20)
    coroutine.yield()
  until condition()
end
local function press(keys)
  vim.api.nvim_input(keys)
  until_(function() return true end)
end
local function take(keys, word, tail)
  press(keys)
  until_(function()
    local first = vim.fn.complete_info({ "items" }).items[1]
    local item = first and first.user_data.nvim.lsp.completion_item
    return vim.fn.pumvisible() == 1 and first.abbr == word and item.data.tail == (tail or "")
  end)
  press("<C-n><C-y>")
end
coroutine.wrap(function()
  until_(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
  take("i😀 %s ", "Hindi")
  take(". I drink watr", "water")
  press(".<CR>I speak Hni.<Left><Left><Left>")
  take("i", "Hindi", "ni")
  press("<Esc>:wq<CR>")
end)()
"""


@pytest.mark.skipif(
    not (shutil.which("nvim") or os.environ.get("NEXTWORD_ALL_TESTS")), reason="needs Neovim"
)
def test_neovim_takes_suggestions(demo_path, tmp_path):
    (settings,) = re.findall(r"(?s)```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text("utf-8"))
    write("init.lua", settings)
    write("driver.lua", DRIVER % PROMPT)
    write("bin/nextword", f'#!/bin/sh\nexec {shlex.join(NEXTWORD)} "$@"\n').chmod(0o700)
    environment = os.environ | {
        "PATH": f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}",
        "NEXTWORD_MODEL": str(demo_path),
        "XDG_CONFIG_HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
    }
    command = ["nvim", "--headless", "-n", "-u", "init.lua", "-S", "driver.lua", "letter.txt"]
    run(command, env=environment, stdin=DEVNULL, timeout=60, check=True)
    expected = f"😀 {PROMPT} Hindi. I drink water.\nI speak Hindi.\n"
    assert Path("letter.txt").read_text("utf-8") == expected
