// A Host in another language. All it can do is install a skill from a folder.
const fs = require("node:fs");
const path = require("node:path");

const packages = new Map();
const setState = (state) => ({ package_id }) => void (packages.get(package_id).state = state);

const methods = {
  start: () => ({}),
  stop() {},
  install({ package: folder }) {
    if (!fs.statSync(folder).isDirectory()) throw { code: -32000, message: "Only folders can be installed." };
    const manifest = JSON.parse(fs.readFileSync(path.join(folder, "amadeus-extension.json"), "utf8"));
    packages.set(manifest.id, { state: "inactive", version: manifest.version });
  },
  enable: setState("active"),
  disable: setState("inactive"),
  status: ({ package_id }) => packages.get(package_id),
};

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  let outcome;
  try {
    outcome = { result: methods[method](params) ?? null };
  } catch (error) {
    outcome = { error: { code: error.code === -32000 ? -32000 : -32603, message: error.message } };
  }
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
});
