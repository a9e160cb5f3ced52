"""The switches that a browser is started with, beside Playwright's own."""

# Chromium heeds only the last list of each kind, so ours repeat Playwright's. A test compares them.
_PLAYWRIGHT_ENABLES = "CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies"
_PLAYWRIGHT_DISABLES = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,SuppressFullscreenFromUnfocusedView,TcpPortRandomizationWin,"
    "ThirdPartyStoragePartitioning,msEdgeUpdateLaunchServicesPreferredVersion,msForceBrowserSignIn"
)

SWITCHES = (
    # No step could answer the system's file dialogs of this API. Without it, pages use an input or a download.
    "--disable-blink-features=FileSystemAccessLocal",
    # A site's next page keeps the frame and the compositor of its last, which saves a tenth of a batch's work.
    f"--enable-features={_PLAYWRIGHT_ENABLES},RenderDocument:level/crashed-frame",
    # What a page queues at an input runs at once, and not after the next frame. So does our call that follows it.
    f"--disable-features={_PLAYWRIGHT_DISABLES},DeferRendererTasksAfterInput",
)
