@echo off
rem Set up what is missing, then run `gapfill` with these arguments. A double click opens the window.
setlocal
set "python="
for %%p in ("py -3.13" "py -3.12" "py -3.11" "python") do call :try %%p
set status=1
if not defined python (
    echo GapFill needs Python 3.11 to 3.13. Install 3.13 from python.org, then start again. 1>&2
    goto end
)
%python% "%~dp0packaging\launch.py" gapfill %*
set status=%errorlevel%

:end
rem After a double click, the console would close before its message is read.
if not %status%==0 if "%~1"=="" pause
exit /b %status%

:try
if defined python exit /b
%~1 -c pass >nul 2>&1
if %errorlevel%==0 set "python=%~1"
exit /b
