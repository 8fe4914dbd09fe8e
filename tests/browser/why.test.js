// A key's story, the way to it from a nil, and a subscriber's feed.
import * as hooks from "node:test";
import { site } from "./harness.js";

const { test } = hooks;
const open = site(hooks);

test("a nil leads to its key's story", async (t) => {
  const { press, says, shows, type, counts, more } = await open(t, "index.html#/");
  await type("LAB ADVANCE 7s", "GET otp:7");
  await press("Why?");
  await says(/^otp:7 expired, because SET gave it 15 s to live.*GET found it dead 3 s later/);
  await counts("[part=stage] .stretch.dead", 1);
  await more();
  await shows(".life", /written by SET from console[^]*expired 3s after its deadline/);
  await shows(".evidence", /expired_keys rose by 1/);
  await type("DEL cart:42", "MGET logo cart:42 nothing");
  await press("Why cart:42?");
  await says(/^cart:42 was deleted by DEL from console/);
  await type("MULTI", "GET otp:7", "GET logo", "EXEC");
  await counts(".why-link", 4);
});

test("the feed shows what a subscriber missed, and an overflow drops it", async (t) => {
  const { more, press, says, show, counts } = await open(t, "index.html#/");
  await show("Events");
  await press("Disconnect");
  await says(/^worker is down. It has missed nothing yet/);
  await press("Let keys expire");
  await press("Reconnect");
  await says(/^worker is back.*the 3 events/);
  await counts(".marks .reply.bad", 3);
  await press("Send a flood");
  await says(/reached the hard limit/);
  await more();
  await counts(".feed .lost", 9);
});
