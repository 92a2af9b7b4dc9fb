; The Windows installer, for Inno Setup 6. After building the bundle:
;   iscc /DVersion=X.Y.Z packaging\bundle\windows\gapfill.iss

[Setup]
AppId=GapFill
AppName=GapFill
AppVersion={#Version}
AppPublisher=The GapFill authors
DefaultDirName={autopf}\GapFill
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SourceDir=..\..\..
LicenseFile=LICENSE
SetupIconFile=build\gapfill\gapfill.ico
UninstallDisplayIcon={app}\GapFill.exe
OutputDir=dist
OutputBaseFilename=gapfill-{#Version}-windows-setup

[InstallDelete]
; Libraries of an earlier version must not mix with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "dist\GapFill\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\GapFill"; Filename: "{app}\GapFill.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\GapFill.File"; ValueType: string; ValueData: "GapFill file"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\GapFill.File\DefaultIcon"; ValueType: string; ValueData: "{app}\GapFill.exe,0"
Root: HKA; Subkey: "Software\Classes\GapFill.File\shell\open\command"; ValueType: string; ValueData: """{app}\GapFill.exe"" ""%1"""
Root: HKA; Subkey: "Software\Classes\.gapfill"; ValueType: string; ValueData: "GapFill.File"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\.gapfill-model"; ValueType: string; ValueData: "GapFill.File"; Flags: uninsdeletekey
; These types belong to other programs too, so GapFill only joins their "Open with" lists.
Root: HKA; Subkey: "Software\Classes\.fasta\OpenWithProgids"; ValueType: string; ValueName: "GapFill.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.pdb\OpenWithProgids"; ValueType: string; ValueName: "GapFill.File"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\.cif\OpenWithProgids"; ValueType: string; ValueName: "GapFill.File"; Flags: uninsdeletevalue

[Run]
Filename: "{app}\GapFill.exe"; Description: "Open GapFill"; Flags: nowait postinstall skipifsilent
