; The Windows installer, for NSIS 3. It installs for one user, and needs no administrator.
; installer.py runs this, and defines VERSION, BUNDLE, ICON, LICENCE and OUTPUT.

!include LogicLib.nsh
!include MUI2.nsh

!define WINDOW "$INSTDIR\gapfill-window.exe"
!define CLASSES "Software\Classes"
!define FILE_TYPE "GapFill.File"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\GapFill"
!define PROMPT "$SMPROGRAMS\GapFill command prompt.lnk"

Name "GapFill"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\GapFill"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_LICENSE "${LICENCE}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. Its libraries must not be taken from under it.
!macro WaitUntilClosed PROGRAM
    ${DoWhile} ${FileExists} "${PROGRAM}"
        ClearErrors
        FileOpen $0 "${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close GapFill first." /SD IDCANCEL IDCANCEL`
            Abort "GapFill is running."
        ${EndIf}
    ${Loop}
!macroend

; Only what the installer put there: the user may have chosen a folder that holds her own files.
!macro RemoveProgram
    !insertmacro WaitUntilClosed "${WINDOW}"
    !insertmacro WaitUntilClosed "$INSTDIR\gapfill.exe"
    ${If} ${FileExists} "$INSTDIR\_internal\gapfill_gui\*.*"
        RMDir /r "$INSTDIR\_internal"
        Delete "$INSTDIR\NOTICES.txt"
    ${EndIf}
    Delete "${WINDOW}"
    Delete "$INSTDIR\gapfill.exe"
!macroend

; These types belong to other programs too, so GapFill only joins their "Open with" lists.
!macro ForSharedTypes COMMAND VALUE
    ${COMMAND} HKCU "${CLASSES}\.fasta\OpenWithProgids" "${FILE_TYPE}" ${VALUE}
    ${COMMAND} HKCU "${CLASSES}\.pdb\OpenWithProgids" "${FILE_TYPE}" ${VALUE}
    ${COMMAND} HKCU "${CLASSES}\.cif\OpenWithProgids" "${FILE_TYPE}" ${VALUE}
!macroend

; SHCNE_ASSOCCHANGED
!macro TellExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
    ; Libraries of an earlier version must not mix with these.
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${BUNDLE}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    ; Shortcuts start in this folder.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "$SMPROGRAMS\GapFill.lnk" "${WINDOW}"
    CreateShortcut "${PROMPT}" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"' "${WINDOW}"

    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "GapFill file"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
    WriteRegStr HKCU "${CLASSES}\.gapfill" "" "${FILE_TYPE}"
    WriteRegStr HKCU "${CLASSES}\.gapfill-model" "" "${FILE_TYPE}"
    !insertmacro ForSharedTypes WriteRegStr '""'
    !insertmacro TellExplorer

    WriteRegStr HKCU "${LISTING}" DisplayName "GapFill"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${LISTING}" Publisher "The GapFill authors"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

; Preferences, autosaved work and downloads stay, in $LOCALAPPDATA\GapFill.
Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\GapFill.lnk"
    Delete "${PROMPT}"

    DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
    DeleteRegKey HKCU "${CLASSES}\.gapfill"
    DeleteRegKey HKCU "${CLASSES}\.gapfill-model"
    !insertmacro ForSharedTypes DeleteRegValue ""
    !insertmacro TellExplorer
    DeleteRegKey HKCU "${LISTING}"
SectionEnd
