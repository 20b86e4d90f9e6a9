// A TTS Runner on Node's event loop, to show that the suite judges the wire and not a language.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const RATE = 22050;
const running = new Map();
let config = null;
let stopping = false;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value, most) => typeof value === "string" && value !== "" && [...value].length <= most;

function need(condition, code, message) {
  if (!condition) throw { code, message };
}

function initialize(id, params) {
  need(!config && params.protocol === "amadeus.extension-rpc/v0", -32602, "cannot initialize");
  config = params.config;
  const voice = { kind: "voice_backend", id: "voice" };
  const contributions = [{ ...voice, contract: "amadeus.voice.tts/v0" }];
  send({ id, result: { sdk: { name: "node", version: process.version }, contributions } });
  send({ method: "ready" });
  send({ method: "contribution.health", params: { ...voice, health: "ready", detail: "" } });
}

async function synthesize(id, { text, utterance_id, language, speed = 1, contribution_id = "voice" }) {
  need(config && !stopping, -32002, "not ready");
  need(isText(text, 2000) && isText(utterance_id, 128) && isText(language, 64), -32602, "bad text");
  need(speed >= 0.5 && speed <= 2 && contribution_id === "voice", -32602, "bad speed or voice");
  need(running.size < 2, -32005, "busy");
  const pcm = Buffer.alloc(2 * 441, config.pitch);
  const chunks = Math.ceil(text.length / 10);
  const job = { cancelled: false };
  running.set(id, job);
  try {
    for (let seq = 0; seq < chunks; seq++) {
      await sleep(1);
      need(!job.cancelled, -32003, "cancelled");
      send({ method: "tts.chunk", params: { request_id: id, seq, sample_rate: RATE, pcm_s16le: pcm.toString("base64") } });
    }
  } finally {
    running.delete(id);
  }
  send({ id, result: { chunks, duration_ms: chunks * 20 } });
}

async function serve({ id, method, params = {} }) {
  if (method === "$/ping" || method === "shutdown") {
    stopping ||= method === "shutdown";
    return send({ id, result: {} });
  }
  const handler = new Map([["initialize", initialize], ["tts.synthesize", synthesize]]).get(method);
  need(handler, -32601, "no such method");
  need(isObject(params), -32602, "params must be an object");
  return handler(id, params);
}

function receive(line) {
  let message;
  try {
    message = JSON.parse(line);
  } catch {
    return send({ id: null, error: { code: -32700, message: "not JSON" } });
  }
  if (!isObject(message) || message.jsonrpc !== "2.0") {
    send({ id: null, error: { code: -32600, message: "not a request" } });
  } else if ("id" in message && "method" in message) {
    serve(message).catch((error) => send({ id: message.id, error }));
  } else if (message.method === "$/cancel" && running.has(message.params.id)) {
    running.get(message.params.id).cancelled = true;
  } else if (message.method === "config.changed") {
    config = message.params.config;
  }
}

createInterface({ input: process.stdin })
  .on("line", receive)
  .on("close", () => running.forEach((job) => (job.cancelled = true)));
