// The Recorder's own library. `parse FILE` judges a list of recordings; `run FILE BROWSER` replays one.
const { readFileSync } = require("node:fs");
const { createRunner, parse, PuppeteerRunnerExtension, StepType } = require("@puppeteer/replay");

const [command, file, executablePath] = process.argv.slice(2);
const given = JSON.parse(readFileSync(file, "utf8"));

function isValid(recording) {
  try {
    return !!parse(recording);
  } catch {
    return false;
  }
}

async function run() {
  const args = ["--disable-background-networking", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const headless = executablePath.includes("headless") ? "shell" : true;
  const browser = await require("puppeteer-core").launch({ executablePath, args, headless });
  try {
    const extension = new PuppeteerRunnerExtension(browser, await browser.newPage(), { timeout: 30000 });
    await (await createRunner(parse(given), extension)).run();
  } finally {
    await browser.close();
  }
}

if (command === "run") run();
else console.log(JSON.stringify({ types: Object.values(StepType), valid: given.map(isValid) }));
