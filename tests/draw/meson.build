c_tests += {'draw/test-draw': [draw_dep, scenes_dep]}
python_tests += 'draw/test_render'
