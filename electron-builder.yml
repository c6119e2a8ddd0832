appId: app.s5w.uploader
productName: S5W Uploader
artifactName: ${name}-${version}-${os}-${arch}.${ext}
directories:
  output: release
  buildResources: resources
publish: null

# The build has bundled every package, and none is native.
npmRebuild: false
files:
  - out/desktop/**
  - out/worker/**
  - out/renderer/**
  - resources/icon.png
  - resources/tray/**
  - '!**/node_modules/**'
electronLanguages: [en, en-US, ru]

electronFuses:
  runAsNode: false
  enableNodeCliInspectArguments: false
  # This also drops NODE_EXTRA_CA_CERTS. The system's certificate authorities still count.
  enableNodeOptionsEnvironmentVariable: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  resetAdHocDarwinSignature: true

win:
  target: nsis
  icon: resources/icon.ico
nsis:
  include: resources/installer.nsh

mac:
  target:
    - target: dmg
      arch: [arm64, x64]
  icon: resources/icon.png
  category: public.app-category.utilities
  extendInfo:
    NSLocalNetworkUsageDescription: S5W Uploader sends your files to an S5W server on your network.
    # The dock icon takes any file or folder, without becoming the app that opens it.
    CFBundleDocumentTypes:
      - CFBundleTypeName: Files and folders
        CFBundleTypeRole: Viewer
        LSHandlerRank: Alternate
        LSItemContentTypes: [public.data, public.folder]

linux:
  target: [AppImage, deb]
  icon: resources/icon.png
  category: Network;FileTransfer
  maintainer: S5W Uploader
  syncDesktopName: true
  # Lists the app under "Open with". Claiming folders could make it the default file manager.
  mimeTypes: [application/octet-stream]
appImage:
  # The default launcher entry turns Chromium's sandbox off.
  executableArgs: []
