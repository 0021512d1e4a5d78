% Dogbone from MATLAB. Set DOGBONE_URL, and DOGBONE_API_KEY if the server asks for one.
url = getenv('DOGBONE_URL');
if isempty(url), url = 'http://127.0.0.1:8000'; end

% The default time-out of 5 s is too short for a large request.
options = weboptions('Timeout', 60, 'ContentType', 'text', 'RequestMethod', 'post');
if ~isempty(getenv('DOGBONE_API_KEY'))
    options.HeaderFields = {'X-API-Key', getenv('DOGBONE_API_KEY')};
end
if exist('OCTAVE_VERSION', 'builtin')  % Octave posts only forms, so the JSON goes as a form's one key.
    post = @(address, json) webwrite(address, json, '', options);
else
    options.MediaType = 'application/json';
    post = @(address, json) webwrite(address, json, options);
end
call = @(path, request) jsondecode(post([url '/v1' path], jsonencode(request)));

% A scalar stands for every row, and NaN for a number that was not recorded.
alloys = struct('route', 'extruded', 'aged', false, 'extrusion_ratio', [25 NaN]);
alloys.alloy = {'Mg-6Zn-0.5Zr', 'Mg-10Gd-3Y-0.5Zr'};
answer = call('/alloy/magnesium/predict', alloys);
for row = 1:numel(answer.uts_mpa)
    fprintf('%s: UTS %.0f MPa, 90%% interval %.0f to %.0f\n', answer.alloy{row}, ...
        answer.uts_mpa(row), answer.uts_mpa_low(row), answer.uts_mpa_high(row));
end

answer = call('/fatigue/rainflow', struct('signal', [-2 1 -3 5 -1 3 -4 4 -2], 'sn_exponent', 5));
fprintf('Equivalent amplitude: %.4f\n', answer.equivalent_amplitude);
