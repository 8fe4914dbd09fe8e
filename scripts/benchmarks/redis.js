// What a real redis-server spends, in nanoseconds of its main thread's CPU time.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { HOST, startRedis } from "../../tests/node/lab.js";

const REQUESTS = 1_000_000;
const VALUE = "x".repeat(16);

/** Starts one. Each measurement sets up its own keys. */
export async function openRedis() {
  const cleanUp = [];
  const address = ["-h", HOST, "-p", String(await startRedis({ after: (step) => cleanUp.push(step) }))];
  /** @param {string} lines */
  const cli = (lines, ...options) => execFileSync("redis-cli", [...address, ...options], { input: lines, encoding: "utf8" });
  /** @param {...string} names */
  function info(...names) {
    const text = cli("INFO");
    return names.reduce((sum, name) => sum + Number(text.match(new RegExp(`^${name}:(.*)`, "m"))[1]), 0);
  }
  const cpuNs = () => info("used_cpu_user_main_thread", "used_cpu_sys_main_thread") * 1e9;

  /** Names are as redis-benchmark writes them. @param {number} keys */
  function fill(keys, options = "") {
    cli("CONFIG SET maxmemory 0 maxmemory-policy noeviction\nFLUSHALL\nCONFIG RESETSTAT");
    cli(Array.from({ length: keys }, (_, key) => `SET key:${String(key).padStart(12, "0")} ${VALUE} ${options}\r\n`).join(""), "--pipe");
  }

  /** @param {number} keys @param {...string} command */
  function perRequest(keys, ...command) {
    const [before, commands] = [cpuNs(), info("total_commands_processed")];
    execFileSync("redis-benchmark", [...address, "-q", "-P", "64", "-n", String(REQUESTS), "-r", String(keys), ...command]);
    return (cpuNs() - before) / (info("total_commands_processed") - commands);
  }

  async function perExpiredKey() {
    cli("DEBUG SET-ACTIVE-EXPIRE 0");
    fill(1_000_000, "PX 1");
    const before = cpuNs();
    cli("DEBUG SET-ACTIVE-EXPIRE 1");
    while (Number(cli("DBSIZE")) > 0) await sleep(500);
    return (cpuNs() - before) / 1_000_000;
  }

  /** @param {...string} command */
  function perHit(...command) {
    fill(100_000);
    const ns = perRequest(100_000, ...command);
    assert.ok(info("keyspace_misses") === 0 && Number(cli("DBSIZE")) === 100_000);
    return ns;
  }

  function perEviction() {
    fill(100_000);
    // The benchmark's 50 connections count against the limit too.
    cli(`CONFIG SET maxmemory-policy allkeys-lru maxmemory ${info("used_memory") + 1_500_000}`);
    const ns = perRequest(2_000_000_000, "SET", "key:__rand_int__", VALUE);
    assert.ok(info("evicted_keys") > 0.95 * REQUESTS);
    return ns;
  }

  return {
    version: cli("INFO server").match(/redis_version:(\S+)/)[1],
    measure: {
      get: () => perHit("GET", "key:__rand_int__"),
      set: () => perHit("SET", "key:__rand_int__", VALUE),
      evict: perEviction,
      expire: perExpiredKey,
    },
    close: () => cleanUp.forEach((step) => step()),
  };
}
