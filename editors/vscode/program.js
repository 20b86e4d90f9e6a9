// Finding the seraph-kit program, and asking whether it can serve. Nothing here needs VS Code.
const { execFile } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const NAME = "seraph-kit";
const USAGE_ERROR = 2;

/** The program's absolute path, or undefined. `setting` is a name on PATH, a path, or empty. */
function findProgram(setting, folders, { platform, env } = process) {
  const isWindows = platform === "win32";
  const onPath = (env.PATH ?? "").split(isWindows ? ";" : ":").filter((folder) => path.isAbsolute(folder));
  const environments = folders.map((folder) => path.join(folder, ".venv", isWindows ? "Scripts" : "bin"));
  let places = [...environments, ...onPath];
  if (path.isAbsolute(setting)) {
    places = [""];
  } else if (setting) {
    places = path.basename(setting) === setting ? onPath : folders;
  }
  const name = setting || NAME;
  const file = isWindows && !path.extname(name) ? `${name}.exe` : name;
  return places.map((place) => path.join(place, file)).find(isProgram);
}

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Why the program cannot serve, in its own words, or undefined. A sound server ends quietly when its input does. */
function whyNoServer(program) {
  return new Promise((resolve) => {
    const child = execFile(program, ["server"], { timeout: 30_000, windowsHide: true }, (error, _, stderr) => {
      const isRefusal = error?.code === USAGE_ERROR || typeof error?.code === "string";
      resolve(isRefusal ? stderr.trim().split(/\r?\n/).at(-1) || error.message : undefined);
    });
    child.stdin.end();
  });
}

module.exports = { findProgram, whyNoServer };
