@echo off
rem Double-click this in Explorer. It finds a Python, or helps to get one, and runs install.py.
rem It waits for a key at the end, so scripts should call install.py instead.
setlocal DisableDelayedExpansion
set "here=%~dp0"
if not exist "%here%install.py" goto zipped
set "wanted=3.13"
for /l %%V in (11,1,30) do if exist "%here%wheels\3.%%V" set "wanted=3.%%V"

call :find
if defined python goto install
echo elan-strokes needs Python, which is free, and this computer has none that suits.
if exist "%here%wheels" goto by_hand
where winget >nul 2>nul
if errorlevel 1 goto by_hand
choice /m "Download and install Python %wanted% now"
if errorlevel 2 goto by_hand
winget install --exact --id Python.Python.%wanted% --source winget --scope user --architecture x64
call :find
if defined python goto install

:by_hand
echo 1. On https://www.python.org/downloads/windows/ download the 64-bit installer of Python %wanted%.
echo 2. Open it, and click Install Now.
echo 3. Double-click this file again.
goto failed

:zipped
echo This file is still inside the zip. Right-click the zip, choose Extract All, and open the copy.
goto failed

:install
%python% "%here%install.py" %*
if errorlevel 1 goto failed
echo.
echo Done.
pause
exit /b 0

:failed
echo.
echo The installation is not complete. The reason is above.
pause
exit /b 1

rem The libraries come late for the newest Python, so it is not the first choice.
:find
set "python="
for %%V in (13 12 14 11) do call :try_version %%V
set candidate=py -3
call :try
set candidate=python
call :try
exit /b

:try_version
set candidate="%LOCALAPPDATA%\Programs\Python\Python3%1\python.exe"
call :try
set candidate="%ProgramFiles%\Python3%1\python.exe"
call :try
set candidate=py -3.%1
call :try
exit /b

:try
if defined python exit /b
%candidate% "%here%environment.py" <nul >nul 2>nul
if "%errorlevel%"=="0" set python=%candidate%
exit /b
