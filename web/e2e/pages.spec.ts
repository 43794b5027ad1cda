import type { Route } from "@playwright/test";
import {
  button,
  choose,
  composer,
  dialog,
  expect,
  expectAccessible,
  field,
  fileCard,
  ok,
  pathOf,
  region,
  say,
  sidebarTask,
  test,
  transcript,
} from "./support";

test("secrets and hosts are set, refused with a cause, and follow changes made elsewhere", async ({ page, api, repository, guard }) => {
  guard.tolerateStatus(422);
  await page.goto(`/organizations/${repository.organizationId}/settings/secrets`);
  await field(page, "Name").fill("not a name");
  await field(page, "Value").fill("hunter2-hunter2");
  await button(page, "Add secret").click();
  await expect(page.getByRole("alert")).toContainText("name");
  await field(page, "Name").fill("API_KEY");
  await button(page, "Add secret").click();
  await expect(region(page, "Stored")).toContainText("API_KEY");
  await expect(field(page, "Value")).toBeEmpty();
  await button(page, "Remove API_KEY").click();
  await button(dialog(page), "Remove").click();
  await expect(region(page, "Stored")).toContainText("no secrets");

  await page.getByRole("link", { name: "Allowed hosts" }).click();
  await field(page, "Host").fill("*.example.com");
  await page.keyboard.press("Enter");
  await ok(
    api.http.POST("/v1/repositories/{repository}/hosts", {
      params: { path: { repository: repository.id } },
      body: { host: "example.org:8443" },
    }),
  );
  await button(page, "Remove *.example.com").click();
  await expect(region(page, "Allowed").getByRole("listitem")).toHaveText(["example.org:8443"]);

  await page.getByRole("link", { name: "History" }).click();
  await expect(region(page, "History").getByRole("listitem").first()).toContainText("Owner took back a host of app · *.example.com");
  await api.createTask(repository, "Seen at once");
  await expect(region(page, "History").getByRole("listitem").first()).toContainText("Owner created Seen at once");
});

test("the settings show deliveries as they come, and a wrong webhook secret", async ({ page, repository }) => {
  await page.goto(`/organizations/${repository.organizationId}/settings/github`);
  await expect(field(page, "Personal access token")).toBeDisabled();
  await repository.remote.sendWebhook();
  await expect(page.getByRole("list", { name: "Latest deliveries" })).toContainText("push");
  await repository.remote.sendWebhook("another secret");
  await expect(page.getByRole("alert")).toContainText(/signature|secret/);
});

test("the keyboard goes everywhere", async ({ page, api, repository, github }) => {
  for (const title of ["Apples", "Pears"]) await api.runTask(repository, title);
  const elsewhere = await api.addRepository((await github.createRepository(`${repository.owner}-other/site`)).fullName);
  await page.goto(`/organizations/${repository.organizationId}`);
  await expect(sidebarTask(page, "Apples")).toBeVisible();
  const heading = page.getByRole("heading", { level: 1 });
  await page.keyboard.press("j");
  await expect(heading).toHaveText("Pears");
  await page.keyboard.press("j");
  await expect(heading).toHaveText("Apples");
  await expect(composer(page)).toBeVisible();
  await page.keyboard.type("mjk");
  await expect(composer(page)).toHaveValue("jk");
  await page.keyboard.press("Escape");
  await page.keyboard.type("/pea");
  await expect(sidebarTask(page, "Apples")).toBeHidden();
  await page.keyboard.press("Enter");
  await expect(heading).toHaveText("Pears");

  await button(page, "Task actions").press("Enter");
  await page.getByRole("menuitem", { name: "Delete" }).press("Enter");
  await expect(button(dialog(page), "Cancel")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(page, "Task actions")).toBeFocused();

  await page.keyboard.press("Control+k");
  await page.keyboard.type("hist");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await expect(heading).toHaveText("History");
  await choose(page, /^Organization:/, `${repository.owner}-other`);
  await expect(page).toHaveURL(`/organizations/${elsewhere.organizationId}`);
});

test("a dialog that is closed during its write tells of a failure, and leaves the next dialog open", async ({
  page,
  api,
  repository,
  guard,
}) => {
  guard.tolerateStatus(409);
  await page.goto(pathOf(await api.runTask(repository, "Slow")));
  async function renameAndLeave() {
    const caught = new Promise<Route>((resolve) => page.route("**/rename", resolve, { times: 1 }));
    await choose(page, "Task actions", "Rename the branch");
    await field(dialog(page), "Branch").fill("renamed");
    await button(dialog(page), "Rename").click();
    const route = await caught;
    await page.keyboard.press("Escape");
    await expect(dialog(page)).toBeHidden();
    return route;
  }
  await (await renameAndLeave()).fulfill({ status: 409, json: { code: "conflict", detail: "Not now." } });
  await expect(page.getByRole("alert")).toContainText("“Rename the branch” has failed. Not now.");

  const slow = await renameAndLeave();
  await choose(page, "Task actions", "Fork");
  await field(dialog(page), "First message (optional)").fill("Half a thought");
  await slow.continue();
  await expect(page.getByText("The branch is renamed.")).toBeVisible();
  await expect(field(dialog(page), "First message (optional)")).toHaveValue("Half a thought");
});

test("the palette's key does not take away a dialog that is being filled in", async ({ page, repository }) => {
  await page.goto(`/organizations/${repository.organizationId}/repositories/${repository.id}`);
  await button(page, "Add schedule").click();
  await field(dialog(page), "Prompt").fill("Half a thought");
  await page.keyboard.press("Control+k");
  await expect(field(dialog(page), "Prompt")).toHaveValue("Half a thought");
});

test("the search of all tasks follows the palette, a link and the way back", async ({ page, repository }) => {
  await page.goto(`/organizations/${repository.organizationId}/tasks`);
  const search = field(page, "Title, branch or pull request");
  await search.pressSequentially("red apples ");
  await expect(page).toHaveURL(/search=red\+apples$/);
  await expect(search).toHaveValue("red apples ");
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Go to" }).fill("pears");
  await page.keyboard.press("Enter");
  await expect(search).toHaveValue("pears");
  await page.goBack();
  await expect(search).toHaveValue("red apples");
  await page.getByRole("link", { name: "All tasks" }).click();
  await expect(search).toHaveValue("");
});

test("what is missing or deleted says so", async ({ page, api, repository, guard }) => {
  guard.tolerateStatus(404);
  const organization = `/organizations/${repository.organizationId}`;
  for (const [path, text] of [
    ["/nowhere", "There is no such page"],
    ["/organizations/org_none", "Could not find the organization"],
    [`${organization}/tasks/task_none`, "Could not find the task"],
    [`${organization}/repositories/repo_none`, "Could not find the repository"],
  ] as const) {
    await page.goto(path);
    await expect(page.getByText(text)).toBeVisible();
  }
  const task = await api.runTask(repository, "Short-lived");
  await page.goto(`/tasks/${task.id}`);
  await expect(transcript(page)).toContainText("Turn 1");
  await ok(api.http.DELETE("/v1/tasks/{task}", { params: { path: { task: task.id } } }));
  await expect(page.getByText("This task has been deleted")).toBeVisible();
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`every page is accessible in the ${colorScheme} theme, and fits a phone`, async ({ page, api, repository }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    const task = await api.runTask(repository, [
      "Greet",
      "RUN: sed -i s/Hello/Welcome/ src/greet.ts",
      "SAY: See `greet` and [this](https://example.com).",
    ]);
    const settings = [
      "repositories",
      "members",
      "github",
      "models",
      "agents",
      "secrets",
      "hosts",
      "sandboxes",
      "announcements",
      "tokens",
      "preferences",
    ].map((section) => `/settings/${section}`);
    const pages = [
      "",
      "/new",
      "/tasks",
      "/history",
      "/usage",
      `/repositories/${repository.id}`,
      `/tasks/${task.id}`,
      `/tasks/${task.id}?diff=all`,
      ...settings,
    ];
    for (const path of pages) {
      await page.setViewportSize({ width: 1440, height: 900 });
      await page.goto(`/organizations/${repository.organizationId}${path}`);
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      await expect(page.getByRole("status").filter({ hasText: "Loading" })).toHaveCount(0);
      await expect(page.locator("html")).toHaveCSS("color-scheme", colorScheme);
      await expectAccessible(page);
      await page.setViewportSize({ width: 360, height: 740 });
      await expect(button(page, "Show the tasks")).toBeVisible();
      const tooWide = () =>
        [...document.querySelectorAll("html, .page, .virtual")].filter((box) => box.scrollWidth > box.clientWidth).length;
      await expect.poll(() => page.evaluate(tooWide), `boxes of ${path} that are too wide`).toBe(0);
    }
  });
}

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });

  test("a task is opened, steered, reviewed and published", async ({ page, api, repository }) => {
    const task = await api.runTask(repository, "On the go");
    await page.goto(`/organizations/${repository.organizationId}/history`);
    await button(page, "Show the tasks").tap();
    await expectAccessible(page);
    await sidebarTask(page, "On the go").tap();
    await expect(dialog(page)).toBeHidden();
    await say(page, "RUN: echo mobile > note.txt");
    await expect(composer(page), "Enter makes a new line").toHaveValue(/\n$/);
    await button(page, "Send").tap();
    await expect(transcript(page)).toContainText("Turn 2");
    await api.settle(task);
    await expectAccessible(page);

    await button(page, "Changes").tap();
    await button(region(page, "Changed files"), /note\.txt/).tap();
    await expect(fileCard(page, "note.txt")).toContainText("mobile");
    await button(page, "Publish").tap();
    await expect(page.getByText("for pull request #1")).toBeVisible();
    await page.goto(pathOf(task));
    await expect(composer(page)).toBeInViewport();
  });
});
